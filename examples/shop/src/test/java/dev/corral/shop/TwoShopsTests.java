package dev.corral.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.corral.CacheManager;
import dev.corral.monitor.AuditReport;
import dev.corral.testing.RedisServer;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Two instances on one Redis and one database, seen over HTTP. */
class TwoShopsTests {
  private static RedisServer redis;
  private static RunningShop one;
  private static RunningShop two;

  @BeforeAll
  static void open() {
    redis = RedisServer.start();
    String database = "spring.datasource.url=jdbc:h2:mem:shared;DB_CLOSE_DELAY=-1";
    // Both shops and their 200 customers share this machine, which must not pass for an outage.
    String patience = "corral.redis-timeout=5s";
    one = RunningShop.start(redis.url(), database, patience);
    two = RunningShop.start(redis.url(), database, patience);
  }

  @AfterAll
  static void close() {
    one.close();
    two.close();
    redis.close();
  }

  @BeforeEach
  void forgetStatements() {
    Statements.reset();
  }

  @Test
  void twoHundredRequestsForAColdKeyRunOneStatement() {
    CompletableFuture<Void> allInside = new CompletableFuture<>();
    Statements.before = sql -> allInside.join();

    List<CompletableFuture<HttpResponse<String>>> answers =
        IntStream.range(0, 200)
            .mapToObj(i -> RunningShop.request("GET", (i % 2 == 0 ? one : two).url("/products/42")))
            .toList();
    try {
      await()
          .atMost(Duration.ofSeconds(25))
          .until(() -> RequestsInside.of(one) == 100 && RequestsInside.of(two) == 100);
    } finally {
      allInside.complete(null);
    }

    assertThat(answers)
        .allSatisfy(answer -> assertThat(answer.join().body()).contains("Product 42"));
    assertThat(Statements.seen).hasSize(1);
  }

  @Test
  void aProductThatDoesNotExistIsLookedForOnce() {
    for (RunningShop shop : List.of(one, two, one, two)) {
      assertThat(shop.send("GET", "/products/9999").statusCode()).isEqualTo(404);
    }
    assertThat(Statements.seen).hasSize(1);
  }

  @Test
  void aNewPriceReachesBothShops() {
    assertThat(two.get("/products/2").get("cents").asInt()).isEqualTo(502);
    assertThat(two.get("/bestsellers")).hasSize(10);

    one.send("PUT", "/products/2/price?cents=99");

    assertThat(one.get("/products/2").get("cents").asInt()).isEqualTo(99);
    await().until(() -> two.get("/products/2").get("cents").asInt() == 99);
  }

  private static List<JsonNode> pagesAndCount(RunningShop shop, int user) {
    String orders = "/users/" + user + "/orders";
    return List.of(
        shop.get(orders + "?size=5&page=0"),
        shop.get(orders + "?size=5&page=1"),
        shop.get(orders + "/count"));
  }

  @Test
  void anOrderDropsThatUsersPagesAlone() {
    List<JsonNode> buyer = pagesAndCount(one, 1);
    List<JsonNode> bystander = pagesAndCount(one, 2);
    assertThat(buyer.get(2).asInt()).isEqualTo(12);
    Statements.reset();
    assertThat(pagesAndCount(two, 1)).isEqualTo(buyer);
    assertThat(Statements.seen).isEmpty();

    JsonNode order = RunningShop.parse(one.send("POST", "/users/1/orders?product=7").body());

    List<JsonNode> after = pagesAndCount(one, 1);
    assertThat(after.get(0).at("/content/0")).isEqualTo(order);
    assertThat(after.get(1).at("/content/0")).isEqualTo(buyer.get(0).at("/content/4"));
    assertThat(after.get(2).asInt()).isEqualTo(13);
    Statements.reset();
    await().until(() -> pagesAndCount(two, 1).equals(after));
    assertThat(pagesAndCount(one, 2)).isEqualTo(bystander);
    assertThat(pagesAndCount(two, 2)).isEqualTo(bystander);
    assertThat(Statements.seen).isEmpty();
  }

  @Test
  void theEndpointAnswersOverHttpAndOnlyReads() {
    one.get("/products/77");

    assertThat(one.get("/actuator/corral").at("/node/mode").asString()).isEqualTo("standalone");
    assertThat(one.get("/actuator/corral/explain?cache=products&key=77").toString())
        .contains("FRESH")
        .doesNotContain("Product 77");
    JsonNode audit = one.get("/actuator/corral/audit");
    assertThat(audit.get("keys").asInt()).isPositive();
    assertThat(audit.get("keysWithoutTtl").asInt()).isZero();
    assertThat(one.send("GET", "/actuator/corral/audit?maxKeys=many").statusCode()).isEqualTo(400);
    assertThat(one.send("GET", "/actuator/corral/audit?maxKeys=0").body()).contains("Give maxKeys");
    assertThat(one.send("GET", "/actuator/prometheus").body())
        .containsPattern("corral_loader_seconds_count.*products");
    assertThat(one.send("POST", "/actuator/corral").statusCode()).isEqualTo(405);
    assertThat(one.get("/actuator/health").at("/components/corral/status").asString())
        .isEqualTo("UP");
    assertThat(one.send("GET", "/actuator/corral/live").headers().firstValue("Content-Type"))
        .hasValue("text/html;charset=UTF-8");
    assertThat(one.send("GET", "/actuator/corral/uplot.js").body()).contains("uPlot");
  }

  @Test
  void theAuditRunsFromCode() {
    one.get("/products/78");
    CacheManager manager = one.context().getBean(CacheManager.class);
    AuditReport report = manager.monitor().audit(10_000);
    assertThat(report.complete()).isTrue();
    assertThat(report.biggest()).isNotEmpty().allMatch(entry -> entry.key().startsWith("shop:"));
  }
}
