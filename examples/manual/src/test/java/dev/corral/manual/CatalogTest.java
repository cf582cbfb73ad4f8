package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.EntryInfo;
import dev.corral.TestClock;
import dev.corral.engine.Corral;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The plain examples of docs/testing.md. */
class CatalogTest {
  final TestClock clock = new TestClock();
  final CacheManager caches = Corral.builder().clock(clock).build();
  final CacheSpec<Long, Product> spec =
      CacheSpec.of("products", Long.class, Product.class).ttl(Duration.ofMinutes(30));
  final Repository repository = new Repository();

  @AfterEach
  void close() {
    caches.close();
  }

  @Test
  void reloadsAfterTheTtl() {
    Catalog catalog = new Catalog(repository, caches, spec);
    catalog.find(42);

    clock.advance(Duration.ofMinutes(26)); // short of the TTL less its jitter
    catalog.find(42);
    assertThat(repository.queries()).isEqualTo(1);

    clock.advance(Duration.ofMinutes(4)); // the TTL
    catalog.find(42);
    assertThat(repository.queries()).isEqualTo(2);
  }

  @Test
  void remembersThatAProductDoesNotExist() {
    Cache<Long, Product> products = caches.cache(spec);
    products.get(-1L, repository::find);

    assertThat(products.inspect(-1L).state()).isEqualTo(EntryInfo.State.NULL);
    assertThat(products.stats().loads()).isEqualTo(1);
  }

  @Test
  void refreshesInTheBackground() {
    try (CacheManager inline = Corral.builder().clock(clock).executor(Runnable::run).build()) {
      Catalog catalog = new Catalog(repository, inline, spec.logicalExpiry(Duration.ofMinutes(5)));
      catalog.find(42);
      repository.save(new Product(42, "Kettle"));
      clock.advance(Duration.ofMinutes(30));

      assertThat(catalog.find(42).name()).isEqualTo("Product 42"); // starts the refresh
      assertThat(catalog.find(42).name()).isEqualTo("Kettle");
    }
  }
}
