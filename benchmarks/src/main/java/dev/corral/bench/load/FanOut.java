package dev.corral.bench.load;

import dev.corral.AsyncCache;
import dev.corral.bench.peer.Product;
import dev.corral.testing.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;

/** One trial in which real nodes evict keys, and Redis tells many {@link Subscribers}. */
final class FanOut {
  static final String CHANNEL = "shop:#events";

  private static final long FIRST_KEY = 1_000_000;

  /** Far more keys than can be on their way at once. */
  private static final int REMEMBERED = 1 << 20;

  /** The most calls that wait for Redis at once. */
  private static final int UNDER_WAY = 500;

  private static final long PING_PAUSE_NANOS = 5_000_000;

  /**
   * How evictions are offered.
   *
   * @param merged whether one node makes all calls, and may merge them
   */
  record Offer(String title, int keysPerSecond, int keysPerCall, boolean merged) {}

  /**
   * What a trial found.
   *
   * @param delivery from the call until a subscriber had the key
   * @param ping what any other client of that Redis waited meanwhile
   */
  record Result(
      int subscribers,
      double seconds,
      long keys,
      long messages,
      double cpuMicros,
      double bytesOut,
      Latency delivery,
      Latency ping) {
    double keysPerSecond() {
      return keys / seconds;
    }

    double cores() {
      return cpuMicros / 1e6 / seconds;
    }

    double microsPerDelivery() {
      return cpuMicros / keys / subscribers;
    }

    double bytesPerDelivery() {
      return bytesOut / keys / subscribers;
    }
  }

  private final AtomicLongArray calledAt = new AtomicLongArray(REMEMBERED);
  private final AtomicLong heard = new AtomicLong();
  private final Latency delivery = new Latency();
  private final Latency ping = new Latency();
  private volatile boolean ended;

  private FanOut() {}

  /** Fails unless every subscriber gets every message. */
  static Result run(
      RedisServer redis,
      List<AsyncCache<Long, Product>> nodes,
      int listeners,
      Offer offer,
      int millis)
      throws IOException, InterruptedException {
    var trial = new FanOut();
    try (var others =
        new Subscribers(redis.port(), CHANNEL, listeners - nodes.size(), trial::hear)) {
      var pinging =
          CompletableFuture.runAsync(
              () -> trial.ping(redis.port()), task -> new Thread(task, "pinger").start());
      RedisInfo before = RedisInfo.of(redis);
      long start = System.nanoTime();
      long keys = trial.evict(nodes, offer, start + millis * 1_000_000L);
      RedisInfo after = RedisInfo.of(redis);
      double seconds = (System.nanoTime() - start) / 1e9;
      trial.ended = true;
      pinging.join();
      Awaitility.await("every subscriber hears of each eviction, once")
          .pollInterval(Duration.ofMillis(20))
          .until(() -> trial.heard.get() == keys * Subscribers.READERS && others.areLevel());
      return new Result(
          listeners,
          seconds,
          keys,
          others.messages(),
          after.cpuMicros() - before.cpuMicros(),
          after.bytesOut() - before.bytesOut(),
          trial.delivery,
          trial.ping);
    } finally {
      trial.ended = true;
    }
  }

  /** Returns the number of keys, once Redis has answered for all. */
  private long evict(List<AsyncCache<Long, Product>> nodes, Offer offer, long end)
      throws InterruptedException {
    var room = new Semaphore(UNDER_WAY);
    long pause = 1_000_000_000L * offer.keysPerCall() / offer.keysPerSecond();
    long due = System.nanoTime();
    long calls = 0;
    for (; System.nanoTime() < end; calls++) {
      LockSupport.parkNanos(due - System.nanoTime());
      room.acquire();
      due += pause;
      long first = FIRST_KEY + calls * offer.keysPerCall();
      List<Long> keys = LongStream.range(first, first + offer.keysPerCall()).boxed().toList();
      keys.forEach(key -> calledAt.set((int) (key % REMEMBERED), System.nanoTime()));
      AsyncCache<Long, Product> node = nodes.get(offer.merged() ? 0 : (int) (calls % nodes.size()));
      (keys.size() == 1 ? node.evict(first) : node.evictAll(keys))
          .whenComplete((unused, failure) -> room.release());
      if (!offer.merged()) {
        // A node merges only evictions that follow one another. In a large fleet, reads lie
        // between.
        node.getIfPresent(-first);
      }
    }
    room.acquire(UNDER_WAY);
    return calls * offer.keysPerCall();
  }

  private void hear(long key) {
    delivery.record(System.nanoTime() - calledAt.get((int) (key % REMEMBERED)));
    heard.incrementAndGet();
  }

  private void ping(int port) {
    try (var pinger = new Pinger(port)) {
      while (!ended) {
        ping.record(pinger.nanos());
        LockSupport.parkNanos(PING_PAUSE_NANOS);
      }
    }
  }
}
