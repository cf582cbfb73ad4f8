package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.CacheStats;
import dev.corral.engine.Corral;
import dev.corral.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The figures of docs/tutorial.md, step by step. */
class TutorialTest extends InProcess {
  private static final Product ORIGINAL = new Product(42, "Product 42");
  private static final Product RENAMED = new Product(42, "Kettle");

  CacheSpec<Long, Product> spec =
      CacheSpec.of("products", Long.class, Product.class).ttl(Duration.ofMinutes(30));

  @Test
  void aCacheLoadsEachProductOnce() {
    Catalog catalog = new Catalog(repository, caches, spec);

    assertThat(queriesOf(() -> thousandReads().forEach(repository::find))).isEqualTo(1_000);
    assertThat(queriesOf(() -> thousandReads().forEach(catalog::find))).isEqualTo(100);
  }

  @Test
  void aCrowdCausesOneLoad() {
    Catalog catalog = catalog();

    assertThat(queriesOf(() -> crowdOn(this::checkThenPut).finish())).isEqualTo(100);
    clock.advance(Duration.ofMinutes(30));
    assertThat(queriesOf(() -> crowdOn(catalog::find).finish())).isEqualTo(1);
  }

  @Test
  void anEvictionBeatsARunningLoad() {
    Catalog catalog = catalog();
    Crowd slowReader = new Crowd(repository, 1, reader -> catalog.find(42));
    catalog.save(RENAMED);

    assertThat(slowReader.finish()).containsExactly(ORIGINAL);
    assertThat(catalog.find(42)).isEqualTo(RENAMED);
  }

  @Test
  void checkThenPutKeepsTheOldRow() {
    Crowd slowReader = new Crowd(repository, 1, reader -> checkThenPut(42));
    catalog().save(RENAMED);
    slowReader.finish();

    assertThat(checkThenPut(42)).isEqualTo(ORIGINAL);
  }

  @ParameterizedTest
  @CsvSource({"false, 1000", "true, 1"})
  void anAbsenceIsRemembered(boolean byDefault, int queries) {
    spec = byDefault ? spec : spec.nullTtl(Duration.ZERO);
    Catalog catalog = catalog();

    thousandReads().forEach(unused -> catalog.find(-1));

    assertThat(repository.queries()).isEqualTo(queries);
  }

  @Test
  void withoutAFilterEachStrangerIsAQuery() {
    assertThat(queriesOf(() -> strangers().forEach(catalog()::find))).isEqualTo(10_000);
  }

  @Test
  void aFilterTurnsStrangersAwayButNotNewRows() {
    spec = spec.bloomFilter(10_000, repository::ids);
    Catalog catalog = catalog();
    AtomicLong probe = new AtomicLong();
    await()
        .until(
            () ->
                catalog.find(probe.decrementAndGet()) == null
                    && products().stats().count(CacheStats.Count.FILTER_REJECTIONS) > 0);

    assertThat(queriesOf(() -> strangers().forEach(catalog::find))).isLessThan(150);

    Product added = new Product(20_001, "Teapot");
    catalog.save(added);
    assertThat(catalog.find(20_001)).isEqualTo(added);
  }

  @Test
  void withoutJitterEverythingExpiresTogether() {
    spec = spec.jitter(Duration.ZERO);
    assertThat(worstMinute()).isEqualTo(10_000);
  }

  @Test
  void theDefaultJitterSpreadsExpiryOverThreeMinutes() {
    assertThat(worstMinute()).isBetween(3_334, 3_699);
  }

  @Test
  void moreJitterSpreadsItFurther() {
    spec = spec.jitter(Duration.ofMinutes(10));
    assertThat(worstMinute()).isBetween(1_000, 1_199);
  }

  @Test
  void withoutACapEveryMissIsAQueryAtOnce() {
    assertQueriesAtOnce(100);
  }

  @Test
  void aCapLimitsTheQueriesAtOnce() {
    spec = spec.maxConcurrentLoads(8);
    assertQueriesAtOnce(8);
  }

  @Test
  void byDefaultReadersWaitForTheLoad() {
    Crowd crowd = crowdOn(expired()::find);

    assertThat(crowd.waiting()).isEqualTo(100);
    assertThat(crowd.finish()).containsOnly(RENAMED);
    assertThat(repository.queries()).isEqualTo(1 + 1);
  }

  @Test
  void withLogicalExpiryNobodyWaits() {
    spec = spec.logicalExpiry(Duration.ofMinutes(5));
    Catalog catalog = expired();
    Crowd crowd = crowdOn(catalog::find);

    await().until(() -> crowd.waiting() == 0);
    assertThat(crowd.finish()).containsOnly(ORIGINAL);
    await().until(() -> catalog.find(42).equals(RENAMED));
    assertThat(repository.queries()).isEqualTo(1 + 1);
  }

  @Test
  void byDefaultAFailureReachesTheReader() {
    Catalog catalog = expired();
    repository.fail();

    assertThatThrownBy(() -> catalog.find(42)).hasMessageContaining("The database is down");
  }

  @Test
  void staleIfErrorHidesAFailureForAWhile() {
    spec = spec.staleIfError(Duration.ofHours(1));
    Catalog catalog = expired();
    repository.fail();

    assertThat(catalog.find(42)).isEqualTo(ORIGINAL);
    clock.advance(Duration.ofHours(1));
    assertThatThrownBy(() -> catalog.find(42)).hasMessageContaining("The database is down");
  }

  @Test
  void nodesWithoutRedisEachLoadAndMissEachOthersChanges() {
    List<CacheManager> nodes = Stream.generate(Corral.builder()::build).limit(4).toList();
    try {
      List<Catalog> fleet = crowdAndRename(nodes);

      assertThat(repository.queries()).isEqualTo(4);
      assertThat(fleet.subList(1, 4)).allMatch(node -> node.find(42).equals(ORIGINAL));
    } finally {
      nodes.forEach(CacheManager::close);
    }
  }

  @Test
  void nodesOnRedisLoadOnceAndSurviveItsLoss() {
    try (RedisServer redis = RedisServer.start()) {
      List<CacheManager> nodes = Stream.generate(() -> node(redis.url())).limit(4).toList();
      try {
        List<Catalog> fleet = crowdAndRename(nodes);
        assertThat(repository.queries()).isEqualTo(1);
        await().until(() -> fleet.stream().allMatch(node -> node.find(42).equals(RENAMED)));

        redis.kill();
        int before = repository.queries();
        Crowd crowd = new Crowd(repository, 100, reader -> fleet.get(reader % 4).find(7));
        assertThat(crowd.finish()).containsOnly(new Product(7, "Product 7"));
        assertThat(repository.queries() - before).isEqualTo(4);
      } finally {
        nodes.forEach(CacheManager::close);
      }
    }
  }

  private static CacheManager node(String url) {
    return Corral.builder().redis(url).namespace("shop").build();
  }

  private List<Catalog> crowdAndRename(List<CacheManager> nodes) {
    List<Catalog> fleet = nodes.stream().map(node -> new Catalog(repository, node, spec)).toList();
    Crowd crowd = new Crowd(repository, 100, reader -> fleet.get(reader % 4).find(42));
    assertThat(crowd.finish()).containsOnly(ORIGINAL);
    fleet.get(0).save(RENAMED);
    return fleet;
  }

  private void assertQueriesAtOnce(int expected) {
    Catalog catalog = catalog();
    Crowd crowd = new Crowd(repository, 100, reader -> catalog.find(reader + 1L));

    await().until(() -> repository.queries() >= expected);
    assertThat(repository.queries()).isEqualTo(expected);
    assertThat(crowd.finish()).hasSize(100).doesNotContainNull();
    assertThat(repository.queries()).isEqualTo(100);
  }

  /** Loads every product at one moment, then reads them all once a minute. */
  private int worstMinute() {
    Catalog catalog = catalog();
    List<Long> ids = repository.ids().toList();
    ids.forEach(catalog::find);
    return IntStream.rangeClosed(1, 30)
        .map(
            unused -> {
              clock.advance(Duration.ofMinutes(1));
              return queriesOf(() -> ids.forEach(catalog::find));
            })
        .max()
        .orElseThrow();
  }

  /** A catalog whose product 42 has just expired, and has since changed behind its back. */
  private Catalog expired() {
    Catalog catalog = catalog();
    catalog.find(42);
    repository.save(RENAMED);
    clock.advance(Duration.ofMinutes(30));
    return catalog;
  }

  /** What a service does with a cache that takes no loader. */
  private Product checkThenPut(long id) {
    Product product = products().getIfPresent(id);
    if (product == null) {
      product = repository.find(id);
      products().put(id, product);
    }
    return product;
  }

  private Crowd crowdOn(LongFunction<Product> find) {
    return new Crowd(repository, 100, reader -> find.apply(42));
  }

  private Catalog catalog() {
    return new Catalog(repository, caches, spec);
  }

  private Cache<Long, Product> products() {
    return caches.cache(spec);
  }

  private static LongStream thousandReads() {
    return LongStream.range(0, 1_000).map(read -> read % 100 + 1);
  }

  private static LongStream strangers() {
    return LongStream.rangeClosed(20_001, 30_000);
  }
}
