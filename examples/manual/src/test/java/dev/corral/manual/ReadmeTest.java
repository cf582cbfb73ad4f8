package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.engine.Corral;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ReadmeTest {
  private final Repository repository = new Repository();

  @Test
  void theFirstExampleLoadsOnceUntilEvicted() {
    // For a fleet: Corral.builder().redis(url).namespace("shop").build()
    try (CacheManager caches = Corral.builder().build()) {
      Cache<Long, Product> products =
          caches.cache(
              CacheSpec.of("products", Long.class, Product.class).ttl(Duration.ofMinutes(30)));

      Product product = products.get(42L, repository::find); // null: there is no such product
      products.get(42L, repository::find); // a hit
      products.evict(42L); // after you change the row

      assertThat(product).isEqualTo(new Product(42, "Product 42"));
      assertThat(products.getIfPresent(42L)).isNull();
      assertThat(repository.queries()).isEqualTo(1);
    }
  }
}
