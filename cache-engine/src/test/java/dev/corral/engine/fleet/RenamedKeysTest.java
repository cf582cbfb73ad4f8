package dev.corral.engine.fleet;

import static dev.corral.engine.rig.Rig.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.Tiers;
import dev.corral.engine.internal.key.SampleKeys.Customer;
import dev.corral.engine.internal.key.SampleKeys.Email;
import dev.corral.engine.rig.Logs;
import dev.corral.engine.rig.Rig;
import dev.corral.engine.spi.CacheView;
import dev.corral.testing.RedisServer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Keys that release 0.1.0 names otherwise. {@code scripts/checks/released} runs a real node of it.
 */
class RenamedKeysTest {
  private static final RedisServer REDIS = RedisServer.start();
  private static final CacheSpec<Object, String> SPEC =
      CacheSpec.of("c", Object.class, String.class);
  private static final List<Object> RENAMED =
      List.of(new Email("secret"), new Customer(1L, "secret"));

  private final Rig rig = new Rig();

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @AfterAll
  static void stopRedis() {
    REDIS.close();
  }

  private Cache<Object, String> node(CacheSpec<Object, String> spec) {
    return rig.patientNode(List.of(REDIS.url())).cache(spec);
  }

  /** Subscribes as a node of that release does, and collects what it hears. */
  private Queue<String> listenAsFirstRelease() {
    RedisClient client = RedisClient.create(REDIS.url());
    rig.own(client::shutdown);
    Queue<String> heard = new ConcurrentLinkedQueue<>();
    var connection = client.connectPubSub();
    connection.addListener(
        new RedisPubSubAdapter<>() {
          @Override
          public void message(String channel, String message) {
            heard.add(message);
          }
        });
    connection
        .sync()
        .subscribe(rig.namespace + ":#events", rig.namespace + ":#echo:" + UUID.randomUUID());
    return heard;
  }

  private static List<Consumer<Object>> writes(Cache<Object, String> cache) {
    return List.of(cache::evict, key -> cache.put(key, "v"), key -> cache.refresh(key, k -> "v"));
  }

  /** Whether the write took away the token without which no entry of the cache is valid. */
  private boolean clears(Cache<Object, String> cache, Consumer<Object> write, Object key) {
    String token = rig.namespace + ":#cache:{c}";
    await()
        .until(
            () ->
                cache.get(UUID.randomUUID(), k -> "v") != null && REDIS.call("GET", token) != null);
    String before = REDIS.text("GET", token);
    write.accept(key);
    return REDIS.call("GET", token) == null || !before.equals(REDIS.text("GET", token));
  }

  @Test
  void aWriteClearsTheCacheOnlyWhileSuchANodeListensAndShowsItNothing() {
    Cache<Object, String> cache = node(SPEC);
    for (Consumer<Object> write : writes(cache)) {
      assertThat(RENAMED).noneMatch(key -> clears(cache, write, key));
    }
    Queue<String> heard = listenAsFirstRelease();
    for (Consumer<Object> write : writes(cache)) {
      assertThat(RENAMED).allMatch(key -> clears(cache, write, key));
      assertThat(List.of(1L, List.of(1L), new Customer(1L, null)))
          .noneMatch(key -> clears(cache, write, key));
    }
    Cache<Object, String> shared = node(SPEC.tiers(Tiers.SHARED));
    assertThat(clears(shared, shared::evict, new Email("secret"))).isTrue();

    cache.evict("last");
    await().until(() -> heard.stream().anyMatch(message -> message.contains("{last}")));
    assertThat(heard).noneMatch(message -> message.contains("secret"));
  }

  @Test
  void suchANodesEvictionTakesEveryEntryThatItCouldMean() {
    Cache<Object, String> cache = node(SPEC);
    for (Object key : RENAMED) {
      cache.get(key, k -> "old");
      cache.get(1L, k -> "marker");
      Cache<Object, String> later = node(SPEC);
      later.evictAll(List.of(List.of(2L), 1L));
      await().until(() -> cache.getIfPresent(1L) == null);
      assertThat(cache.getIfPresent(key)).isEqualTo("old");

      REDIS.call("PUBLISH", rig.namespace + ":#events", "1 EVICT 00112233aabbccdd-7\nc:{~K(a=1)}");
      await().until(() -> cache.getIfPresent(key) == null);
    }
  }

  @Test
  void suchANodesEvictionInNoScopeTakesTheEntriesOfEveryScope() {
    CacheView<Object, String> cache = (CacheView<Object, String>) node(SPEC);
    Cache<Object, String> tenant = cache.scoped("a");
    tenant.get(1L, k -> "old");
    tenant.get(2L, k -> "marker");
    node(SPEC).evict(1L);
    String events = rig.namespace + ":#events";
    REDIS.call("DEL", rig.namespace + ":c:{@'a':2}");
    REDIS.call("PUBLISH", events, "1 EVICT 00112233aabbccdd-7\nc:{@'a':2}");
    await().until(() -> tenant.getIfPresent(2L) == null);
    assertThat(tenant.getIfPresent(1L)).isEqualTo("old");

    REDIS.call("PUBLISH", events, "1 EVICT 00112233aabbccdd-8\nc:{1}");
    await().until(() -> tenant.getIfPresent(1L) == null);
  }

  @Test
  void aUserWhoMayNotListChannelsIsToldOnce() {
    Logs logs = rig.own(new Logs());
    REDIS.call("ACL", "SETUSER", "blind", "on", ">secret", "~*", "&*", "+@all", "-pubsub");
    Cache<Object, String> cache = rig.patientNode(List.of(REDIS.url("blind:secret"))).cache(SPEC);
    RENAMED.forEach(cache::evict);
    assertThat(logs.containing("Redis ")).singleElement().asString().contains("+pubsub|channels");
  }
}
