package dev.corral.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.corral.shop.demo.SlowDatabase;
import dev.corral.testing.RedisServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/** Has a real Prometheus scrape the shop. Needs prometheus, which scripts/test --all sees to. */
@Tag("heavy")
class DashboardTests {
  private static final Path DASHBOARDS = Path.of("../../cache-metrics/dashboards").toAbsolutePath();

  private final long start = Instant.now().getEpochSecond();
  @TempDir private Path folder;
  private Process prometheus;
  private String address;

  @AfterEach
  void stopPrometheus() {
    Statements.reset();
    if (prometheus != null) {
      prometheus.destroyForcibly().onExit().join();
    }
  }

  @Test
  void everyPanelHasDataAndTheFaultsShow() throws IOException {
    SlowDatabase slow = new SlowDatabase();
    Statements.before = slow::inspect;
    try (RedisServer redis = RedisServer.start();
        RunningShop shop = RunningShop.start(redis.url(), "spring.profiles.active=demo")) {
      startPrometheus(shop);
      until("sum(rate(corral_loads_spared_total{cache='bestsellers'}[10s])) > 5");

      Statements.before =
          sql -> {
            throw new IllegalStateException("The database is down");
          };
      until("ALERTS{alertname='CorralLoadsFailing'}");
      Statements.before = slow::inspect;

      redis.kill();
      until("ALERTS{alertname='CorralRedisUnreachable'}");
      until("ALERTS{alertname='CorralInvalidationsPending'}");
      redis.restart();
      until("corral_breakers_open + corral_invalidations_pending == 0");

      JsonNode dashboard = RunningShop.parse(Files.readString(DASHBOARDS.resolve("corral.json")));
      List<String> queries = dashboard.findValuesAsString("expr");
      assertThat(queries).hasSizeGreaterThan(25);
      for (List<String> chosen : List.of(List.of(".*", ".*"), List.of("shop", "products"))) {
        assertThat(queries)
            .allSatisfy(
                query ->
                    assertThat(
                            history(
                                query
                                    .replace("$application", chosen.get(0))
                                    .replace("$cache", chosen.get(1))
                                    .replace("$__rate_interval", "10s")))
                        .as(query)
                        .anyMatch(value -> !value.equals("NaN")));
      }
      assertThat(api("label/application/values?match[]=corral_loads_total").toString())
          .contains("shop");
      assertThat(api("rules").findValuesAsString("health")).isNotEmpty().containsOnly("ok");
    }
  }

  private void startPrometheus(RunningShop shop) throws IOException {
    Path config =
        Files.writeString(
            folder.resolve("prometheus.yml"),
            """
            global: {scrape_interval: 1s, evaluation_interval: 1s}
            rule_files: ['%s']
            scrape_configs:
              - job_name: shop
                metrics_path: /actuator/prometheus
                static_configs: [{targets: ['%s']}]
            """
                .formatted(DASHBOARDS.resolve("alerts.yml"), shop.host()));
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      address = "127.0.0.1:" + free.getLocalPort();
    }
    prometheus =
        new ProcessBuilder(
                "prometheus",
                "--config.file=" + config,
                "--storage.tsdb.path=" + folder.resolve("data"),
                "--web.listen-address=" + address)
            .redirectErrorStream(true)
            .redirectOutput(Path.of("target/prometheus.log").toFile())
            .start();
  }

  private void until(String query) {
    await(query)
        .atMost(Duration.ofSeconds(45))
        .pollInterval(Duration.ofMillis(500))
        .ignoreExceptions()
        .until(
            () -> !api("query?query=" + URLEncoder.encode(query, UTF_8)).get("result").isEmpty());
  }

  private List<String> history(String query) {
    String range =
        "query_range?step=1&start=%d&end=%d&query=%s"
            .formatted(start, Instant.now().getEpochSecond(), URLEncoder.encode(query, UTF_8));
    return api(range).findValues("values").stream()
        .flatMap(JsonNode::valueStream)
        .map(point -> point.get(1).asString())
        .toList();
  }

  private JsonNode api(String path) {
    String body = RunningShop.request("GET", "http://" + address + "/api/v1/" + path).join().body();
    return RunningShop.parse(body).required("data");
  }
}
