package dev.corral.manual;

import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class TimedSaleTest extends Recipe {
  record Price(long cents, Instant validUntil) {}

  @Test
  void theSalePriceEndsWithTheSaleWhateverTheGrace() {
    Cache<Long, Price> prices =
        caches.cache(
            CacheSpec.of("prices", Long.class, Price.class)
                .ttl(Duration.ofHours(1))
                .logicalExpiry(Duration.ofMinutes(5))
                .expireAt((productId, price) -> price.validUntil())); // null: no deadline
    Price sale = new Price(500, start.plus(Duration.ofMinutes(20)));
    Price regular = new Price(900, null);
    prices.get(42L, id -> sale);

    clock.advance(Duration.ofMinutes(19));
    assertThat(prices.get(42L, id -> regular)).isEqualTo(sale);

    clock.advance(Duration.ofMinutes(1));
    assertThat(prices.get(42L, id -> regular)).isEqualTo(regular);
    assertThat(prices.getIfPresent(42L)).isEqualTo(regular);

    assertThat(prices.get(43L, id -> sale)).isEqualTo(sale);
    assertThat(prices.getIfPresent(43L)).isNull();
  }
}
