package dev.corral.spring.internal.cache;

import dev.corral.CacheSpec;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Engine;
import dev.corral.engine.spi.Futures;
import dev.corral.spring.CacheScope;
import dev.corral.spring.internal.policy.Policies;
import dev.corral.spring.internal.tx.TransactionBuffer;
import dev.corral.spring.internal.tx.Transactions;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One application context's engine and the caches on it. */
public final class Caches implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Caches.class);

  private final Engine engine;
  private final Policies policies;
  private final Transactions transactions;
  private final CacheOrigin origin;

  /** By each way that the name has been written. */
  private final Map<String, SpringCache> byName = new ConcurrentHashMap<>();

  private final Set<String> names = ConcurrentHashMap.newKeySet();
  private final Map<String, KeyTwins> twins = new ConcurrentHashMap<>();

  /** Empty for a cache that was made before any tenant was in sight. */
  private final Map<String, Optional<KeyTags>> keyTags = new ConcurrentHashMap<>();

  private final Set<String> forcingNulls = ConcurrentHashMap.newKeySet();

  /** Takes over the engine. */
  public Caches(Engine engine, Policies policies, Transactions transactions, CacheOrigin origin) {
    this.engine = engine;
    this.policies = policies;
    this.transactions = transactions;
    this.origin = origin;
    transactions.start(engine);
  }

  public Engine engine() {
    return engine;
  }

  public Policies policies() {
    return policies;
  }

  public Transactions transactions() {
    return transactions;
  }

  public CacheOrigin origin() {
    return origin;
  }

  /** The cache of that name, created on first use. */
  public SpringCache named(String written) {
    SpringCache cache = byName.get(written);
    if (cache != null) {
      return cache;
    }
    CacheScope hook = origin.prepare(written);
    String name = policies.nameOf(written);
    CacheSpec<Object, Object> spec = policies.fix(name);
    boolean tenants = InferredScope.partingTenants(hook) != null;
    Optional<KeyTags> tags =
        keyTags.computeIfAbsent(
            name,
            n ->
                tenants && !isInEngine(n)
                    ? Optional.of(new KeyTags(engine, spec))
                    : Optional.empty());
    // Outside the map's lock, since listeners hear of it. Equal specs give the same cache.
    CacheView<Object, Object> view = engine.cache(tags.map(KeyTags::spec).orElse(spec));
    if (policies.forcesNulls(name)) {
      forcingNulls.add(name);
    }
    cache = byName.computeIfAbsent(name, n -> new SpringCache(this, view, hook));
    byName.put(written, cache);
    if (names.add(name)) {
      log.info(
          "Cache '{}': {}{}",
          name.replaceAll("\\p{Cntrl}", "?"),
          view.spec().describe(),
          tenants ? ". Each of Hibernate's tenants has its own entries." : "");
    }
    return cache;
  }

  /** An application that builds the engine may have made the cache, with a spec that is final. */
  private boolean isInEngine(String name) {
    return engine.monitor().caches().stream().anyMatch(cache -> cache.spec().name().equals(name));
  }

  @Nullable KeyTags keyTags(String name) {
    return keyTags.getOrDefault(name, Optional.empty()).orElse(null);
  }

  /** The same cache, with callers kept apart by another scope. */
  public SpringCache within(SpringCache cache, CacheScope scope) {
    return new SpringCache(this, cache.untyped(), scope);
  }

  public KeyTwins twins(String name) {
    return twins.computeIfAbsent(name, n -> new KeyTwins());
  }

  public boolean exists(String name) {
    return names.contains(name);
  }

  /** Whether the cache remembers the absences that {@code unless} refuses. */
  public boolean forcesNulls(String name) {
    return forcingNulls.contains(name);
  }

  Set<String> names() {
    return Collections.unmodifiableSet(new TreeSet<>(names));
  }

  /** Evicts a tag now, or when {@code tx} commits. */
  public CompletableFuture<Void> evictTag(
      String tag, @Nullable TransactionBuffer tx, boolean blocking) {
    if (tag == null || tag.isEmpty()) {
      throw new IllegalArgumentException("A tag is null or empty. Give one such as \"user:42\".");
    }
    if (tx != null) {
      tx.evictTag(tag, false);
      return recorded(tx);
    }
    return invalidated(
        blocking ? Futures.run(() -> engine.evictTag(tag)) : engine.evictTagAsync(tag));
  }

  /** Follows each invalidation that a caller makes at once. */
  CompletableFuture<Void> invalidated(CompletableFuture<Void> done) {
    return done.thenRun(transactions::checkpoint);
  }

  /** Follows each entry in a buffer: a future may report after its transaction has ended. */
  CompletableFuture<Void> recorded(TransactionBuffer tx) {
    return tx.isOver() ? CompletableFuture.runAsync(tx::settle, engine.executor()) : Futures.done();
  }

  @Override
  public void close() {
    engine.close();
  }
}
