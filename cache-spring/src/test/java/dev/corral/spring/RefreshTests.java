package dev.corral.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.corral.spring.support.Callers;
import dev.corral.spring.support.Fleet;
import dev.corral.spring.support.Log;
import dev.corral.spring.support.Source;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.slf4j.MDC;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.context.annotation.Bean;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import reactor.core.publisher.Mono;

class RefreshTests {
  @RegisterExtension final Log log = new Log();
  @RegisterExtension static final Fleet fleet = new Fleet();
  static final ThreadLocal<String> TENANT = new ThreadLocal<>();

  @EnableAsync
  static class Prices {
    @Autowired Source source;

    @Cacheable(
        cacheNames = {"prices", "archive"},
        unless = "#result == null")
    @CachePolicy(ttl = "60s", jitter = "0", logicalExpiry = "10m")
    public String price(long id) {
      return source.read(id);
    }

    @Cacheable("ahead")
    @CachePolicy(ttl = "60s", jitter = "0", refreshAhead = "10s")
    public Mono<String> ahead(long id) {
      return Mono.fromCallable(() -> source.read(id));
    }

    @Async
    @Cacheable("detached")
    @CachePolicy(ttl = "60s", logicalExpiry = "10m")
    public CompletableFuture<String> detached(long id) {
      return completedFuture(source.read(id));
    }

    @CacheableAll("bulk")
    @CachePolicy(ttl = "60s", logicalExpiry = "10m")
    public Map<Long, String> all(List<Long> ids) {
      return ids.stream().collect(Collectors.toMap(id -> id, source::read));
    }

    @Cacheable("contexts")
    @CachePolicy(ttl = "60s", logicalExpiry = "10m")
    public String context(long id) {
      var login = SecurityContextHolder.getContext().getAuthentication();
      return String.join(
          " ",
          source.read(id),
          TENANT.get(),
          MDC.get("request"),
          login == null ? "nobody" : login.getName());
    }

    @Cacheable("fallback")
    @CachePolicy(ttl = "60s", staleIfError = "10m")
    public String fallback(long id) {
      return source.read(id);
    }
  }

  static class Tenants {
    @Bean
    CacheScope tenant() {
      return CacheScope.of(TENANT, "prices");
    }
  }

  static class ForgetfulTenants {
    @Bean
    CacheScope tenant() {
      return cache -> TENANT.get();
    }
  }

  @AfterEach
  void forget() {
    TENANT.remove();
    MDC.clear();
    SecurityContextHolder.clearContext();
  }

  private static void age(long seconds) {
    fleet.source().write(1L, "new").write(2L, "new");
    fleet.clock().advance(Duration.ofSeconds(seconds));
  }

  @BeforeEach
  void writeRows() {
    fleet.source().write(1L, "old").write(2L, "old");
  }

  @Test
  void anExpiredValueIsServedWhileOneCallRenewsIt() {
    List<Prices> nodes =
        List.of(
            fleet.node(Prices.class).getBean(Prices.class),
            fleet.node(Prices.class).getBean(Prices.class));
    nodes.get(0).price(1);
    age(61);
    fleet.source().hold();

    assertThat(Callers.start(20, i -> nodes.get(i % 2).price(1)).results()).containsOnly("old");
    fleet.source().awaitReads(2);
    fleet.source().open();
    nodes.forEach(node -> await().until(() -> node.price(1), "new"::equals));
    assertThat(fleet.source().reads()).isEqualTo(2);
  }

  @Test
  void reactiveAsyncAndBulkMethodsAreRefreshedToo() {
    Prices prices = fleet.inProcess(Prices.class).getBean(Prices.class);
    prices.ahead(1).block();
    prices.detached(1).join();
    prices.all(List.of(1L, 2L));
    age(55);
    assertThat(prices.ahead(1).block()).isEqualTo("old");
    await().until(() -> prices.ahead(1).block(), "new"::equals);

    age(10);
    assertThat(prices.detached(1).join()).isEqualTo("old");
    assertThat(prices.all(List.of(1L, 2L))).containsValues("old").doesNotContainValue("new");
    await().until(() -> prices.detached(1).join(), "new"::equals);
    await().until(() -> prices.all(List.of(1L, 2L)), Map.of(1L, "new", 2L, "new")::equals);
    assertThat(fleet.source().reads()).isEqualTo(8);
  }

  @Test
  void aRefreshWhoseResultIsRefusedDropsTheOldValue() {
    Prices prices = fleet.inProcess(Prices.class).getBean(Prices.class);
    prices.price(1);
    age(61);
    fleet.source().delete(1L);

    await().pollInSameThread().until(() -> prices.price(1) == null);
  }

  @Test
  void aRefreshCarriesTheTenantTheMdcAndTheLogin() {
    Prices prices = fleet.inProcess(Prices.class, Tenants.class).getBean(Prices.class);
    TENANT.set("acme");
    prices.context(1);
    age(61);
    MDC.put("request", "r2");
    SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("ann", ""));

    assertThat(prices.context(1)).isEqualTo("old acme null nobody");
    await().pollInSameThread().until(() -> prices.context(1), "new acme r2 ann"::equals);
  }

  @Test
  void aRefreshThatWouldLoseItsTenantDoesNotRun() {
    Prices prices = fleet.inProcess(Prices.class, ForgetfulTenants.class).getBean(Prices.class);
    TENANT.set("acme");
    prices.context(1);
    age(61);

    assertThat(prices.context(1)).startsWith("old acme");
    await().until(() -> log.text().contains("Implement CacheScope.within"));
    assertThat(fleet.source().reads()).isOne();
  }

  @Test
  void aCallableIsNeverRunAgainInTheBackground() {
    var cache =
        fleet
            .inProcess(Prices.class)
            .getBean(org.springframework.cache.CacheManager.class)
            .getCache("prices");
    cache.get(1L, () -> "old");
    assertThat(cache.get(1L, () -> "other")).isEqualTo("old");
    age(61);

    assertThat(cache.get(1L, () -> Thread.currentThread().getName()))
        .isEqualTo(Thread.currentThread().getName());
  }

  @Test
  void theOldValueStandsInForAFailure() {
    Prices prices = fleet.inProcess(Prices.class).getBean(Prices.class);
    prices.fallback(1);
    age(61);
    fleet.source().failWith(new IllegalStateException("down"));
    assertThat(prices.fallback(1)).isEqualTo("old");

    age(600);
    assertThatThrownBy(() -> prices.fallback(1)).hasMessage("down");
  }
}
