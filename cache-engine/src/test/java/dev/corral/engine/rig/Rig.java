package dev.corral.engine.rig;

import dev.corral.Cache;
import dev.corral.CacheManager;
import dev.corral.CacheSpec;
import dev.corral.Loader;
import dev.corral.TestClock;
import dev.corral.engine.internal.cache.EngineSettings;
import dev.corral.engine.spi.RedisEndpoint;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The nodes and threads of one test, all of which end with it. */
public final class Rig implements AutoCloseable {
  public final String namespace = "t" + UUID.randomUUID().toString().substring(0, 8);
  public final TestClock clock = new TestClock();
  public final ExecutorService threads = Executors.newCachedThreadPool();
  private final Deque<AutoCloseable> owned = new ArrayDeque<>();
  private final List<CacheManager> nodes = new CopyOnWriteArrayList<>();

  public static ConditionFactory await() {
    return Awaitility.await()
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(5))
        .atMost(Duration.ofSeconds(20));
  }

  public static <T> T result(Future<T> future) {
    try {
      return future.get(30, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    } catch (InterruptedException | TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  /** A miss returns before Redis has its value. Its node's next look at the key waits for that. */
  public static <K> void awaitFill(Cache<K, ?> cache, K key) {
    cache.inspect(key);
  }

  public static <K, V> Loader<K, V> never() {
    return key -> {
      throw new AssertionError("The loader ran for " + key);
    };
  }

  public static CacheSpec<Long, String> spec() {
    return CacheSpec.of("c", Long.class, String.class);
  }

  public static Set<Long> range(long from, long to) {
    return LongStream.range(from, to).boxed().collect(Collectors.toCollection(LinkedHashSet::new));
  }

  public static Map<Long, String> rows(Set<Long> keys) {
    return keys.stream().collect(Collectors.toMap(key -> key, key -> "v" + key));
  }

  public synchronized <T extends AutoCloseable> T own(T resource) {
    owned.push(resource);
    return resource;
  }

  /** A node on Redis, or in the process if there is no URL. */
  public CacheManager node(List<String> urls, Consumer<EngineSettings> tune) {
    EngineSettings settings = new EngineSettings();
    settings.redis = urls.isEmpty() ? null : RedisEndpoint.parse(urls, null, null);
    settings.namespace = namespace;
    settings.clock = clock;
    tune.accept(settings);
    CacheManager node = own(settings.start());
    nodes.add(node);
    return node;
  }

  public CacheManager node(String... urls) {
    return node(List.of(urls), settings -> {});
  }

  /** A node that a busy machine cannot push into an outage. */
  public CacheManager patientNode(List<String> urls) {
    return node(urls, settings -> settings.redisTimeout = Duration.ofSeconds(5));
  }

  public List<CacheManager> nodes() {
    return nodes;
  }

  public String key(long key) {
    return namespace + ":c:{" + key + "}";
  }

  public <T> Future<T> fork(Callable<T> work) {
    return threads.submit(work);
  }

  /** Starts that many callers at the same moment. */
  public <T> List<Future<T>> crowd(int callers, IntFunction<T> work) {
    CyclicBarrier start = new CyclicBarrier(callers);
    return IntStream.range(0, callers)
        .mapToObj(
            i ->
                fork(
                    () -> {
                      start.await();
                      return work.apply(i);
                    }))
        .toList();
  }

  @Override
  public void close() throws Exception {
    threads.shutdownNow();
    while (!owned.isEmpty()) {
      owned.pop().close();
    }
  }
}
