package dev.corral.engine.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.corral.Cache;
import dev.corral.CacheSpec;
import dev.corral.engine.internal.call.CallOptions;
import dev.corral.engine.internal.call.CallRunner;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.core.Node;
import dev.corral.engine.internal.key.Keys;
import dev.corral.engine.internal.redis.RedisStore;
import dev.corral.engine.internal.store.Bus;
import dev.corral.engine.internal.store.LeaseEnd;
import dev.corral.engine.internal.store.LocalBus;
import dev.corral.engine.internal.store.Names;
import dev.corral.engine.internal.support.Threads;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.internal.value.Codecs;
import dev.corral.engine.internal.write.RenamedKeys;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Engine;
import dev.corral.engine.spi.RedisEndpoint;
import dev.corral.engine.spi.ValueHost;
import dev.corral.monitor.CacheListener;
import dev.corral.monitor.Controls;
import dev.corral.monitor.Monitor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A node: puts the parts together, keeps the caches by name, and takes the parts down again. */
final class DefaultCacheManager implements Engine, Bus.Listener {
  private static final int LATENCY_SAMPLES = 256;

  private final Time time;
  private final Threads threads;

  private final BlockingQueue<Long> latencies = new ArrayBlockingQueue<>(LATENCY_SAMPLES);
  private final Codecs codecs;

  private final Bus bus;
  private final Node node;
  private final NodeParts shared;
  // By the name that stands in keys.
  private final Map<String, DefaultCache<?, ?>> caches = new ConcurrentHashMap<>();
  private final AtomicBoolean closed = new AtomicBoolean();
  // Makes each listener hear of each cache once.
  private final ReentrantLock registering = new ReentrantLock();

  DefaultCacheManager(EngineSettings settings) {
    codecs =
        new Codecs(List.copyOf(settings.jacksonModules), List.copyOf(settings.allowedPackages));
    time = new Time(settings.clock, settings.redis != null);
    threads = new Threads(settings.executor);

    bus = settings.redis == null ? new LocalBus(time) : connect(settings, settings.redis);
    node =
        new Node(
            time,
            threads,
            bus,
            settings.nearMemory,
            settings.maxStaleness,
            settings.leaseTtl,
            settings.strict);
    shared = NodeParts.of(node, this::obeyControls);
    settings.listeners.forEach(this::addListener);
    bus.start(this);
    shared.board().read().join();
    threads.every(Time.SECOND, this::tidy);
  }

  private Bus connect(EngineSettings settings, RedisEndpoint redis) {
    String namespace = requireNonNull(settings.namespace);
    return new RedisStore(
        redis, namespace, settings.redisTimeout, settings.maxStaleness, time, latencies::offer);
  }

  @Override
  public <K, V> CacheView<K, V> cache(CacheSpec<K, V> spec) {
    node.checkOpen();
    String name = Names.cache(spec.validate().name());
    registering.lock();
    try {
      DefaultCache<?, ?> first = caches.get(name);
      if (first != null) {
        checkSame(first.spec(), spec);
      }
      CacheParts parts = first != null ? first.parts : CacheParts.of(shared, spec, codecs);
      CallOptions options =
          CallOptions.of(parts.core().format(spec.valueType()), spec.maxWait().toNanos());
      DefaultCache<K, V> cache = new DefaultCache<>(spec, parts, options);
      if (first == null) {
        caches.put(name, cache);
        parts.obey(shared.board());
        shared.roster().tick(needsRoster(cache));
        parts.tidy();
        node.listeners.tell(listener -> listener.cacheCreated(cache));
      }
      return cache;
    } finally {
      registering.unlock();
    }
  }

  // Functions cannot be compared, so the first spec's stay in force. Object stands for any type.
  private static void checkSame(CacheSpec<?, ?> first, CacheSpec<?, ?> second) {
    Map<String, String> was = new TreeMap<>(first.describe());
    Map<String, String> is = new TreeMap<>(second.describe());
    if (first.keyType() != Object.class && second.keyType() != Object.class) {
      was.put("the key type", first.keyType().getName());
      is.put("the key type", second.keyType().getName());
    }
    if (!first.valueType().equals(Object.class) && !second.valueType().equals(Object.class)) {
      was.put("the value type", first.valueType().getTypeName());
      is.put("the value type", second.valueType().getTypeName());
    }
    String differences =
        Stream.concat(was.keySet().stream(), is.keySet().stream())
            .distinct()
            .filter(setting -> !Objects.equals(was.get(setting), is.get(setting)))
            .map(
                s ->
                    "%s was %s and is now %s"
                        .formatted(s, was.getOrDefault(s, "off"), is.getOrDefault(s, "off")))
            .collect(Collectors.joining("; "));
    if (!differences.isEmpty()) {
      throw new IllegalArgumentException(
          "Cache '%s' already exists with another spec: %s. Share one spec, or use another name."
              .formatted(first.name(), differences));
    }
  }

  @Override
  public void evictTag(String tag) {
    evictTagAsync(tag, true).join();
  }

  @Override
  public CompletableFuture<Void> evictTagAsync(String tag) {
    return evictTagAsync(tag, false);
  }

  private CompletableFuture<Void> evictTagAsync(String tag, boolean blocking) {
    CallRunner runner = node.newWrite();
    String name = Names.tag(tag);
    CompletableFuture<Void> evicted = node.evictTag(name);
    countEviction(name, false);
    return blocking ? evicted : runner.start(() -> runner.resume(evicted));
  }

  @Override
  public void invalidated(String name, boolean byOtherNode) {
    if (name.equals(Names.CONTROLS)) {
      shared.board().read();
    } else if (Names.isTag(name)) {
      node.dropTag(name);
      if (byOtherNode && Names.cacheOf(name) == null) {
        countEviction(name, true);
      }
    } else if (owner(name).isEmpty()) {
      // The cache may be created yet, by a caller whose source or snapshot is behind.
      node.history.noteKey(
          Names.cacheTag(requireNonNull(Names.cacheOf(name))), Keys.parse(Names.inBraces(name)));
    }
    owner(name).ifPresent(cache -> cache.heard(name, byOtherNode));
  }

  @Override
  public void invalidatedByFirstRelease(String name) {
    if (!Names.isTag(name)) {
      owner(name)
          .ifPresent(cache -> new RenamedKeys(cache).heard(Keys.parse(Names.inBraces(name))));
    }
  }

  @Override
  public void repeated(String name) {
    if (Names.isTag(name)) {
      node.tokens.kill(name);
      caches.values().forEach(cache -> cache.parts.core().near.table().doubted());
    } else {
      owner(name).ifPresent(cache -> cache.repeated(Keys.parse(Names.inBraces(name))));
    }
  }

  @Override
  public void leaseEnded(String name, LeaseEnd how) {
    owner(name).ifPresent(cache -> cache.near.leaseEnded(Keys.parse(Names.inBraces(name)), how));
  }

  private void countEviction(String tag, boolean byOtherNode) {
    caches.values().forEach(cache -> cache.parts.core().countEviction(tag, byOtherNode));
  }

  private Optional<CacheCore> owner(String name) {
    return Optional.ofNullable(Names.cacheOf(name))
        .map(caches::get)
        .map(cache -> cache.parts.core());
  }

  private void obeyControls() {
    caches.values().forEach(cache -> cache.parts.obey(shared.board()));
    shared.roster().tick(caches.values().stream().anyMatch(this::needsRoster));
  }

  private boolean needsRoster(DefaultCache<?, ?> cache) {
    return cache.isVerifying() && !node.strict;
  }

  private void tidy() {
    shared.board().tidy();
    obeyControls();

    node.near.freeExpired();
    node.tokens.tidy();
    caches.values().forEach(cache -> cache.parts.tidy());
    List<Long> samples = new ArrayList<>();
    if (latencies.drainTo(samples) > 0) {
      node.listeners.tellLater(listener -> samples.forEach(listener::redisAnswered));
    }
  }

  @Override
  public void serveValues(ValueHost host) {
    codecs.serve(host);
  }

  @Override
  public long moment() {
    return time.running();
  }

  @Override
  public Executor executor() {
    return threads::step;
  }

  @Override
  public Monitor monitor() {
    return new NodeMonitor(shared, this);
  }

  @Override
  public Controls controls() {
    return new FleetControls(shared, this);
  }

  @Override
  public void noteEvictor(String cache, String method) {
    shared.findings().noteEvictor(cache, method);
  }

  List<Cache<?, ?>> caches() {
    return List.copyOf(new TreeMap<>(caches).values());
  }

  void addListener(CacheListener listener) {
    registering.lock();
    try {
      node.listeners.add(listener, caches());
    } finally {
      registering.unlock();
    }
  }

  KeySearch search(String cache, String key) {
    return new KeySearch(named(cache).parts, key, caches);
  }

  DefaultCache<?, ?> named(String cache) {
    DefaultCache<?, ?> view = caches.get(Names.cache(cache));
    if (view == null) {
      throw new IllegalArgumentException(
          "There is no cache '"
              + Names.cache(cache)
              + "'. Name one of "
              + new TreeSet<>(caches.keySet())
              + ".");
    }
    return view;
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      node.close();
      shared.roster().close();
      caches.values().forEach(cache -> cache.parts.core().close());
      bus.close();
      threads.close();
    }
  }
}
