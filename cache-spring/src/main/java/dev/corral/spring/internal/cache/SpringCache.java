package dev.corral.spring.internal.cache;

import dev.corral.CacheSpec;
import dev.corral.Loader;
import dev.corral.UncacheableValueException;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Futures;
import dev.corral.engine.spi.Hit;
import dev.corral.engine.spi.LogLimit;
import dev.corral.spring.CacheScope;
import dev.corral.spring.internal.key.SpringKeys;
import dev.corral.spring.internal.tx.ScopedCache;
import dev.corral.spring.internal.tx.TransactionBuffer;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.cache.Cache;
import org.springframework.cache.support.NullValue;
import org.springframework.cache.support.SimpleValueWrapper;
import org.springframework.util.ClassUtils;

/** A named cache, and Spring's interface to it. */
public final class SpringCache implements Cache {
  private static final Logger log = LoggerFactory.getLogger(SpringCache.class);

  private final Caches owner;
  private final CacheView<Object, Object> untyped;
  private final CacheScope scope;
  private final String name;
  private final boolean refreshes;
  private final PoolGuard pool;
  private final Crowds crowds = new Crowds();
  private final Misses misses;
  private final dev.corral.Cache<Object, Object> nativeCache;
  private final Map<Type, CacheView<Object, Object>> typed = new ConcurrentHashMap<>();
  private final LogLimit complaints = new LogLimit();

  /** Whether loads have been seen to lose their tenant on another thread. */
  private volatile boolean losesTenant;

  SpringCache(Caches owner, CacheView<Object, Object> untyped, CacheScope scope) {
    this.owner = owner;
    this.untyped = untyped;
    this.scope = scope;
    CacheSpec<Object, Object> spec = untyped.spec();
    this.name = spec.name();
    this.refreshes =
        !spec.logicalExpiry().isZero()
            || !spec.refreshAhead().isZero()
            || !spec.staleIfSlow().isZero();
    this.pool = new PoolGuard(spec.maxWait());
    this.misses = new Misses(owner.engine()::moment);
    this.nativeCache = new TypedCache<>(this, untyped, spec);
  }

  /** The view for values of a declared type, which untyped reads can decode from now on. */
  public CacheView<Object, Object> as(Type valueType) {
    return typed.computeIfAbsent(valueType, untyped::as);
  }

  /** The calling thread's cache, through one of this cache's views, in its scope. */
  public TransactionalCache forCaller(
      CacheView<Object, Object> view, @Nullable TransactionBuffer tx) {
    return in(scope.current(name), view, tx);
  }

  private TransactionalCache in(
      @Nullable String current, CacheView<Object, Object> view, @Nullable TransactionBuffer tx) {
    CacheView<Object, Object> scoped = current == null ? view : view.scoped(current);
    return new TransactionalCache(
        this, new ScopedCache(name, current, losesTenant ? scoped.inForeground() : scoped), tx);
  }

  /** What a write of the keys, or of all if null, outdates outside that scope. Null for nothing. */
  @Nullable OtherCopies copiesOutside(@Nullable String written, @Nullable Collection<Object> keys) {
    InferredScope tenants = InferredScope.partingTenants(scope);
    // A clear in no scope reaches them all by itself.
    if (tenants == null || (written == null && keys == null)) {
      return null;
    }
    InferredScope.Reach reach = tenants.reach(written);
    List<String> tags = List.of();
    if (reach.everyScope()) {
      KeyTags keyTags = owner.keyTags(name);
      if (keys == null || keyTags == null) {
        if (keys != null && complaints.isNew("no key tags")) {
          log.warn(
              "Each write clears cache '{}', which was created before Corral knew of Hibernate's tenants, or on a manager that the application built. Declare a CacheScope. See docs/troubleshooting.md#the-tenant-is-not-known.",
              name);
        }
        return new OtherCopies(owner, in(null, untyped, null), null, List.of());
      }
      tags = keys.stream().map(keyTags::of).distinct().toList();
    }
    // By its key too, for the Bloom filter, and for nodes of 0.1.0, whose entries bear no such tag.
    boolean same = Objects.equals(written, reach.tenantless());
    return new OtherCopies(owner, same ? null : in(reach.tenantless(), untyped, null), keys, tags);
  }

  /** Notes that a load has left its caller's scope. No refresh in the background could arrive. */
  void loadLeftScope() {
    if (!losesTenant && InferredScope.partingTenants(scope) != null) {
      losesTenant = true;
      log.warn(
          "A load for cache '{}' ran on another thread, which lacks its caller's Hibernate tenant. Such loads are not cached, and callers now refresh this cache's entries themselves. Register the tenant's thread local with Micrometer's ContextRegistry. See docs/troubleshooting.md#the-method-ran-on-another-thread.",
          name);
    }
  }

  /**
   * The near hit of {@link #forCaller}, which allocates nothing outside scopes and transactions.
   */
  public @Nullable Object nearHit(
      CacheView<Object, Object> view, @Nullable TransactionBuffer tx, Object key) {
    String current = scope.current(name);
    return current == null && tx == null ? view.nearHit(key) : in(current, view, tx).nearHit(key);
  }

  TransactionalCache forCaller(CacheView<Object, Object> view) {
    return forCaller(view, owner.transactions().current());
  }

  public Caches owner() {
    return owner;
  }

  CacheView<Object, Object> untyped() {
    return untyped;
  }

  CacheScope scopeHook() {
    return scope;
  }

  PoolGuard pool() {
    return pool;
  }

  Crowds crowds() {
    return crowds;
  }

  Misses misses() {
    return misses;
  }

  boolean refreshes() {
    return refreshes;
  }

  LogLimit complaints() {
    return complaints;
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public dev.corral.Cache<Object, Object> getNativeCache() {
    return nativeCache;
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    return wrap(Futures.await(aside(key).find(true, false)));
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
    if (type != null) {
      as(ClassUtils.resolvePrimitiveIfNecessary(type));
    }
    ValueWrapper found = get(key);
    Object value = found == null ? null : found.get();
    if (value != null && type != null && !ClassUtils.isAssignableValue(type, value)) {
      throw new IllegalStateException(
          "Cache '%s' holds a %s for this key, not a %s."
              .formatted(name, value.getClass().getName(), type.getName()));
    }
    return (T) value;
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> @Nullable T get(Object key, Callable<T> valueLoader) {
    Loader<Object, Object> loader =
        k -> {
          try {
            return valueLoader.call();
          } catch (Exception e) {
            throw new ValueRetrievalException(key, valueLoader, e);
          }
        };
    return (T) new TypedCache<>(this, forLoader(), untyped.spec()).get(key, loader);
  }

  /**
   * Spring calls the method on the thread that completes this, so that is the caller's if it can
   * be.
   */
  @Override
  public CompletableFuture<@Nullable ValueWrapper> retrieve(Object key) {
    return aside(key).find(CallerThreads.mayBlock(), true).thenApply(SpringCache::wrap);
  }

  @Override
  @SuppressWarnings("unchecked")
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> valueLoader) {
    if (!CallerThreads.mayBlock()) {
      return (CompletableFuture<T>)
          new TypedCache<>(this, forLoader(), untyped.spec())
              .async()
              .get(key, k -> valueLoader.get());
    }
    return (CompletableFuture<T>)
        forCaller(forLoader())
            .getHere(SpringKeys.toEngine(key), () -> (CompletableFuture<Object>) valueLoader.get());
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    try {
      aside(key).put(plain(value));
    } catch (UncacheableValueException evicted) {
      forCaller(untyped).uncacheable(evicted);
    }
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    try {
      return wrap(
          Futures.await(
              forCaller(untyped).putIfAbsent(SpringKeys.toEngine(key), plain(value), false, true)));
    } catch (UncacheableValueException why) {
      forCaller(untyped).uncacheable(why);
      return get(key);
    }
  }

  @Override
  public void evict(Object key) {
    getNativeCache().evict(key);
  }

  @Override
  public boolean evictIfPresent(Object key) {
    TransactionalCache cache = forCaller(untyped);
    Object engineKey = SpringKeys.toEngine(key);
    boolean present = cache.holds(engineKey);
    Futures.await(cache.evict(List.of(engineKey), true, true));
    return present;
  }

  /** False, as Spring asks of a cache that cannot tell whether it held anything. */
  @Override
  public boolean invalidate() {
    Futures.await(forCaller(untyped).evict(null, true, true));
    return false;
  }

  @Override
  public void clear() {
    getNativeCache().clear();
  }

  /**
   * Run later, a loader of Spring's would lack its method's transaction and other advice. So it is
   * only with {@code staleIfSlow}, which has no meaning in the foreground.
   */
  private CacheView<Object, Object> forLoader() {
    boolean inForeground = refreshes && untyped.spec().staleIfSlow().isZero();
    return inForeground ? untyped.inForeground() : untyped;
  }

  private CacheAside aside(Object key) {
    TransactionBuffer tx = owner.transactions().current();
    return new CacheAside(this, forCaller(untyped, tx), tx, key, SpringKeys.toEngine(key));
  }

  /** A decorator that is written for Spring's own caches may pass on their stand-in for null. */
  private static @Nullable Object plain(@Nullable Object value) {
    return value instanceof NullValue ? null : value;
  }

  private static @Nullable ValueWrapper wrap(@Nullable Hit<Object> hit) {
    return hit == null ? null : new SimpleValueWrapper(hit.value());
  }
}
