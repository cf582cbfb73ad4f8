package dev.corral.engine;

import static dev.corral.engine.rig.Rig.await;
import static dev.corral.engine.rig.Rig.range;
import static dev.corral.engine.rig.Rig.spec;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheStats.Count;
import dev.corral.engine.internal.load.Load;
import dev.corral.engine.rig.Logs;
import dev.corral.engine.rig.Rig;
import dev.corral.engine.rig.Servers;
import dev.corral.engine.spi.Futures;
import dev.corral.monitor.CacheListener;
import dev.corral.testing.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No listener can harm a call. */
class ListenersTest {
  private final Rig rig = new Rig();
  private final Logs logs = rig.own(new Logs());
  private final CountDownLatch forever = new CountDownLatch(1);

  @AfterEach
  void close() throws Exception {
    forever.countDown();
    rig.close();
  }

  /** A listener that notes each event, and misbehaves in one. */
  private record Misbehaving(String when, Callable<?> how, List<String> heard)
      implements CacheListener, CacheListener.Load {
    private void on(String event) {
      heard.add(event);
      if (event.equals(when)) {
        Futures.await(Futures.attempt(() -> completedFuture(how.call())));
      }
    }

    @Override
    public void cacheCreated(Cache<?, ?> cache) {
      on("cacheCreated");
    }

    @Override
    public Load loadStarted(String cache, int keys) {
      on("loadStarted");
      return when.equals("null") ? null : this;
    }

    @Override
    public void leftThread() {
      on("leftThread");
    }

    @Override
    public void ended(Throwable failure) {
      on("ended");
    }

    @Override
    public void valueStored(String cache, long bytes, Duration life) {
      on("valueStored");
    }

    @Override
    public void redisAnswered(long nanos) {
      on("redisAnswered");
    }
  }

  private void assertUnharmed(String when, Callable<?> how) {
    Misbehaving bad = new Misbehaving(when, how, new CopyOnWriteArrayList<>());
    Misbehaving good = new Misbehaving("", how, new CopyOnWriteArrayList<>());
    RedisServer redis = Servers.standalone();
    CacheManager node = rig.patientNode(List.of(redis.url()));
    node.monitor().addListener(bad);
    node.monitor().addListener(good);
    Cache<Long, String> cache = node.cache(spec());

    assertThat(cache.get(0L, key -> "interrupted: " + Thread.currentThread().isInterrupted()))
        .isEqualTo("interrupted: false");
    assertThat(Thread.interrupted()).isFalse();
    await().until(() -> when.equals("null") || bad.heard().contains(when));
    List<CompletableFuture<String>> calls =
        range(1, 200).stream()
            .map(key -> cache.async().get(key, k -> completedFuture("v")))
            .toList();

    assertThat(calls).extracting(Rig::result).containsOnly("v");
    assertThat(cache.stats().count(Count.PUTS)).isEqualTo(200);
    await().until(() -> redis.list("KEYS", rig.namespace + "*:lease").isEmpty());
    assertThat(good.heard()).filteredOn("ended"::equals).hasSize(200);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"null", "cacheCreated", "loadStarted", "leftThread", "ended", "valueStored"})
  void oneThatThrowsAnErrorOrReturnsNull(String when) {
    assertUnharmed(
        when,
        () -> {
          throw new NoClassDefFoundError("Tracer");
        });
    assertThat(logs.containing("Misbehaving threw")).hasSize(when.equals("null") ? 0 : 1);
  }

  @Tag("heavy")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "cacheCreated",
        "loadStarted",
        "leftThread",
        "ended",
        "valueStored",
        "redisAnswered"
      })
  void oneThatBlocks(String when) {
    assertUnharmed(when, () -> forever.await(1, TimeUnit.HOURS));
    assertThat(logs.containing("blocked a call")).hasSize(when.equals("redisAnswered") ? 0 : 1);
  }

  @Test
  void oneThatBehavesHearsOfALoadOnTheLoadersThread() {
    List<Thread> threads = new ArrayList<>();
    CacheManager node = rig.node();
    node.monitor()
        .addListener(
            new Misbehaving(
                "loadStarted", () -> threads.add(Thread.currentThread()), new ArrayList<>()));

    node.cache(spec()).get(1L, key -> "v");

    assertThat(threads).containsExactly(Thread.currentThread());
  }
}
