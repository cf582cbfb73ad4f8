package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.CacheStats;
import dev.corral.WarmProgress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ManyKeysTest extends Recipe {
  private final Repository repository = new Repository();
  private final CacheSpec<Long, Product> spec = CacheSpec.of("products", Long.class, Product.class);

  @Test
  void aBulkLoadIsOneQueryAndRemembersAbsences() {
    Cache<Long, Product> products = caches.cache(spec);

    Map<Long, Product> found = products.getAll(List.of(3L, 1L, -5L), repository::findAll);

    assertThat(found.keySet()).containsExactly(3L, 1L);
    assertThat(products.get(1L, repository::find)).isEqualTo(found.get(1L));
    assertThat(products.get(-5L, repository::find)).isNull();
    assertThat(repository.queries()).isEqualTo(1);
  }

  @Test
  void aWarmUpLoadsInBatches() {
    Cache<Long, Product> products = caches.cache(spec);

    WarmProgress done = products.warm(repository.ids(), repository::findAll);

    assertThat(done).isEqualTo(new WarmProgress(10_000, 10_000));
    assertThat(products.getIfPresent(10_000L)).isNotNull();
    assertThat(repository.queries()).isEqualTo(10);
  }

  @Test
  void aFilterHidesANewRowUntilItIsAnnounced() {
    Cache<Long, Product> products = caches.cache(spec.bloomFilter(1_000_000, repository::ids));
    AtomicLong stranger = new AtomicLong();
    await()
        .until(
            () ->
                products.get(stranger.decrementAndGet(), repository::find) == null
                    && products.stats().count(CacheStats.Count.FILTER_REJECTIONS) > 0);
    Product product = new Product(10_001, "Teapot");

    repository.save(product);
    assertThat(products.get(product.id(), repository::find)).isNull();
    products.evict(product.id()); // announces the new row to every node's filter

    assertThat(products.get(product.id(), repository::find)).isEqualTo(product);
  }
}
