package dev.corral.bench.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.bench.peer.CorralClient;
import dev.corral.bench.peer.Product;
import dev.corral.testing.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class FanOutTest {
  /** The subscribers know the channel and the form of a message, and must keep up with both. */
  @Test
  void bareSubscribersReadWhatARealNodePublishes() throws Exception {
    List<Long> heard = new CopyOnWriteArrayList<>();
    try (RedisServer redis = RedisServer.start();
        CacheManager node =
            CorralClient.builder(redis.url()).redisTimeout(Duration.ofSeconds(20)).build();
        var subscribers = new Subscribers(redis.port(), FanOut.CHANNEL, 5, heard::add)) {
      var products = node.cache(CacheSpec.of("products", Long.class, Product.class));
      products.evict(7L);
      products.evictAll(List.of(42L, 1_000_000L));

      await().until(() -> heard.size() == 3 * Subscribers.READERS && subscribers.areLevel());
      assertThat(heard).containsExactlyInAnyOrder(7L, 7L, 42L, 42L, 1_000_000L, 1_000_000L);
      assertThat(subscribers.messages()).isEqualTo(2);
    }
  }
}
