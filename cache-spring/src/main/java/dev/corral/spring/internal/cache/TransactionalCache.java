package dev.corral.spring.internal.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.EntryInfo;
import dev.corral.UncacheableValueException;
import dev.corral.UndecidedException;
import dev.corral.engine.spi.CacheView;
import dev.corral.engine.spi.Futures;
import dev.corral.engine.spi.Hit;
import dev.corral.engine.spi.Lookup;
import dev.corral.spring.internal.tx.ScopedCache;
import dev.corral.spring.internal.tx.TransactionBuffer;
import dev.corral.spring.internal.tx.TransactionBuffer.Put;
import dev.corral.spring.internal.tx.Transactions;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One caller's use of one cache, under the rules of its transaction. Annotated methods, Spring's
 * {@code Cache} and typed caches all come through here. With {@code blocking}, a method does its
 * work on the calling thread and returns a complete future.
 */
public final class TransactionalCache {
  private static final Logger log = LoggerFactory.getLogger(TransactionalCache.class);

  private final SpringCache named;
  private final ScopedCache scoped;
  private final CacheView<Object, Object> view;
  private final @Nullable TransactionBuffer tx;

  TransactionalCache(SpringCache named, ScopedCache scoped, @Nullable TransactionBuffer tx) {
    this.named = named;
    this.scoped = scoped;
    this.view = scoped.view();
    this.tx = tx;
  }

  /** The same cache through a view that is derived from this one's. */
  public TransactionalCache through(UnaryOperator<CacheView<Object, Object>> change) {
    return new TransactionalCache(
        named, new ScopedCache(scoped.cache(), scoped.scope(), change.apply(view)), tx);
  }

  /** The same cache in another transaction, or in none. */
  public TransactionalCache in(@Nullable TransactionBuffer other) {
    return new TransactionalCache(named, scoped, other);
  }

  /** Equal for two keys exactly when they name one entry. */
  public Object entry(Object key) {
    return List.of(scoped.cache(), view.identity(key));
  }

  /** Captures the calling thread's context. */
  public CallerContext caller() {
    return new CallerContext(named, scoped.scope());
  }

  /** Whether the cache may run a loader after its call, to renew an entry or to verify a hit. */
  public boolean loadsLater() {
    return named.refreshes() || view.isVerifying();
  }

  /** As {@link CacheView#nearHit}. */
  public @Nullable Object nearHit(Object key) {
    return bypasses(key) ? CacheView.NO_HIT : view.nearHit(key);
  }

  /** A hit or null, without waiting for a load. */
  public CompletableFuture<@Nullable Hit<Object>> find(Object key, boolean blocking) {
    if (bypasses(key)) {
      return Futures.done();
    }
    Hit<Object> own = tx == null ? null : tx.recall(scoped, key);
    if (own != null) {
      return completedFuture(own);
    }
    return blocking ? completedFuture(view.find(key)) : view.findAsync(key);
  }

  /** As {@link #find}, for a caller that will load the key and {@link #offer} it after a miss. */
  public CompletableFuture<@Nullable Hit<Object>> findBeforeLoad(Object key, boolean blocking) {
    if (tx == null || !tx.readsCommitted() || !tx.isThreadBound()) {
      return find(key, blocking);
    }
    Hit<Object> hit = Futures.await(find(key, true));
    return hit == null && named.pool().awaitFirstLoad(view.identity(key), tx)
        ? find(key, true)
        : completedFuture(hit);
  }

  /** Whether this caller's loads may be shared. If not, it uses {@link #findBeforeLoad}. */
  public boolean sharesLoads(Collection<Object> keys) {
    if (tx == null || !tx.readsCommitted()) {
      return tx == null;
    }
    boolean inDoubt = tx.isInDoubt(view, keys);
    if (inDoubt && named.complaints().isNew("in doubt")) {
      log.warn(
          "Cache '{}' cannot tell whether a transaction began after a key's last eviction, so its load is not shared and may not be stored. Its manager is not a bean. Declare the manager as a bean. See docs/troubleshooting.md#a-transaction-manager-is-not-a-bean.",
          scoped.cache());
    }
    return !inDoubt;
  }

  /** As {@link CacheView#claim}, for a caller that {@link #sharesLoads}. */
  public CompletableFuture<Lookup<Object>> claim(Object key, boolean blocking) {
    CacheView<Object, Object> loading = loading(key);
    return blocking
        ? Futures.attempt(() -> completedFuture(loading.claim(key)))
        : loading.claimAsync(key);
  }

  /** Adds an asynchronous call by this thread, which may block, to those for the key. */
  public Crowds.Member joinCrowd(Object key) {
    return named.crowds().join(view.identity(key));
  }

  /** Whether this node has heard of an invalidation of the key since that moment. */
  public boolean hasChangedSince(Object key, long moment) {
    return view.fromSnapshot(moment).isOutdated(key);
  }

  /** Notes that this caller may come to load the key, or any if null, until the result is run. */
  public Runnable expectLoad(@Nullable Object key) {
    return tx != null ? () -> {} : named.pool().expect(key == null ? null : view.identity(key));
  }

  /**
   * Stores what was loaded without a ticket, unless it has been invalidated since {@code began}.
   */
  public CompletableFuture<Void> offer(
      Object key, @Nullable Object value, long began, boolean blocking) {
    try {
      if (tx == null) {
        // Copied here, where an entity's persistence context can be seen.
        Object taken = blocking || value == null ? value : view.detach(value);
        Runnable offer = () -> view.fromSnapshot(began).offer(key, taken);
        return blocking
            ? Futures.run(offer)
            : CompletableFuture.runAsync(offer, named.owner().engine().executor());
      }
      tx.loaded(began == 0 ? scoped : through(own -> own.fromSnapshot(began)).scoped, key, value);
      return named.owner().recorded(tx);
    } catch (UncacheableValueException e) {
      uncacheable(e);
      return tx == null ? Futures.done() : named.owner().recorded(tx);
    }
  }

  /** Logs why a method's result is not cached, once a minute at most. */
  public void uncacheable(UncacheableValueException why) {
    if (named.complaints().isDue()) {
      log.warn(
          "A result was returned but not cached. {} (see docs/troubleshooting.md#a-value-is-not-cached-or-shared)",
          why.getMessage());
    }
  }

  CompletableFuture<@Nullable Object> get(
      Object key, Supplier<CompletableFuture<@Nullable Object>> loader, boolean blocking) {
    if (sharesLoads(List.of(key))) {
      CacheView<Object, Object> loading = loading(key);
      return expecting(
          key,
          () ->
              blocking
                  ? completedFuture(loading.get(key, k -> Futures.await(loader.get())))
                  : loading.async().get(key, k -> loader.get()));
    }
    return through(any -> any.reloadedBy(same -> () -> Futures.await(loader.get())))
        .findBeforeLoad(key, blocking)
        .thenCompose(
            hit ->
                hit != null
                    ? completedFuture(hit.value())
                    : loader
                        .get()
                        .thenCompose(
                            value -> offer(key, value, 0, blocking).thenApply(stored -> value)));
  }

  /**
   * An asynchronous {@code get} whose loader runs on this thread, which may block. If it has to run
   * on another, its result is not kept.
   */
  CompletableFuture<@Nullable Object> getHere(
      Object key, Supplier<CompletableFuture<@Nullable Object>> loader) {
    Object near = nearHit(key);
    if (near != CacheView.NO_HIT) {
      return completedFuture(near);
    }
    Thread home = Thread.currentThread();
    CallerContext caller = caller();
    Supplier<CompletableFuture<@Nullable Object>> load =
        () -> {
          CompletableFuture<@Nullable Object> loading = caller.start(loader::get);
          // With refreshes, the application has asked for its loader to run in the background.
          return home.equals(Thread.currentThread()) || named.refreshes()
              ? loading
              : unkept(List.of(key), loading);
        };
    TransactionalCache verified =
        through(any -> any.reloadedBy(same -> () -> Futures.await(caller.start(loader::get))));
    Crowds.Member member = joinCrowd(key);
    CompletableFuture<@Nullable Object> result =
        Futures.attempt(() -> member.begin(verified, here -> here.get(key, load, false)));
    result.whenComplete((value, failure) -> member.leave(true));
    return result;
  }

  /** Keeps out a load that has no ticket to refuse, by overtaking it. */
  public <T> CompletableFuture<T> unkept(Collection<Object> keys, CompletableFuture<T> loading) {
    return evictOnly(evicting(keys), null, false, false).thenCompose(evicted -> loading);
  }

  /** As {@link Cache#getAll}, for keys that are distinct. */
  public CompletableFuture<Map<Object, Object>> getAll(
      Collection<Object> keys,
      Function<Set<Object>, CompletableFuture<Map<Object, Object>>> loader,
      boolean blocking) {
    if (sharesLoads(keys)) {
      CacheView<Object, Object> loading = loading(null);
      return expecting(
          null,
          () ->
              blocking
                  ? completedFuture(loading.getAll(keys, some -> Futures.await(loader.apply(some))))
                  : loading.async().getAll(keys, loader));
    }
    return new PrivateBulkLoad(this, loader, blocking).getAll(keys);
  }

  /**
   * As {@link Cache#refresh}. A value that may be uncommitted is not stored; the key is evicted.
   */
  CompletableFuture<@Nullable Object> refresh(
      Object key, Supplier<CompletableFuture<@Nullable Object>> loader, boolean blocking) {
    if (!sharesLoads(List.of(key))) {
      return loader
          .get()
          .thenCompose(value -> evict(List.of(key), false, blocking).thenApply(evicted -> value));
    }
    CacheView<Object, Object> loading = loading(key);
    Supplier<CompletableFuture<@Nullable Object>> refresh =
        () ->
            blocking
                ? completedFuture(loading.refresh(key, k -> Futures.await(loader.get())))
                : loading.async().refresh(key, k -> loader.get());
    OtherCopies others = copiesOf(key);
    return others == null
        ? refresh.get()
        : others.evictNow(blocking).thenCompose(evicted -> refresh.get());
  }

  /** The view to warm the cache through. */
  CacheView<Object, Object> warming() {
    if (!sharesLoads(List.of())) {
      throw new IllegalStateException(
          "Cache '"
              + scoped.cache()
              + "' cannot be warmed in a transaction that may see uncommitted data. Call warm outside it, or make it read-only.");
    }
    return loading(null);
  }

  /** As {@link Cache#put}; a null {@code ttl} is the cache's own. */
  public CompletableFuture<Void> put(
      Object key, @Nullable Object value, @Nullable Duration ttl, boolean blocking) {
    // The other copies first, since their tag is this entry's too.
    OtherCopies others = copiesOf(key);
    return (others == null ? Futures.<Void>done() : evictOnly(List.of(), others, false, blocking))
        .thenCombine(evictTwins(key, blocking), (copies, twins) -> null)
        .thenCombine(putOnly(key, value, ttl, blocking), (evicted, stored) -> null);
  }

  /** Evicts the keys that the cache which this one stands in for took for the same. */
  CompletableFuture<Void> evictTwins(Object key, boolean blocking) {
    List<Object> twins = named.owner().twins(scoped.cache()).of(key);
    return twins.isEmpty() ? Futures.done() : evictOnly(twins, null, false, blocking);
  }

  private CompletableFuture<Void> putOnly(
      Object key, @Nullable Object value, @Nullable Duration ttl, boolean blocking) {
    forgetMiss(key);
    if (tx == null) {
      if (blocking) {
        return Futures.run(() -> store(key, value, ttl));
      }
      return ttl == null ? view.async().put(key, value) : view.async().put(key, value, ttl);
    }
    return putAtCommit(tx, key, value, copy -> store(key, copy, ttl));
  }

  /** Has {@code store} called at the commit, with the value as it is now. */
  CompletableFuture<Void> putAtCommit(
      TransactionBuffer in, Object key, @Nullable Object value, Consumer<@Nullable Object> store) {
    try {
      Object copy = value == null ? null : view.detach(value);
      in.put(scoped, key, new Put(copy, () -> store.accept(copy)));
      return named.owner().recorded(in);
    } catch (UncacheableValueException e) {
      return defer(in, List.of(key), null, false).thenCompose(evicted -> Futures.failed(e));
    }
  }

  /** Says that this thread's next put of the key follows no miss. */
  void forgetMiss(Object key) {
    if (named.misses().hasOwn()) {
      named.misses().forget(view.identity(key));
    }
  }

  /** What the key holds, or null if {@code value} was stored, or will be at the commit. */
  CompletableFuture<@Nullable Hit<Object>> putIfAbsent(
      Object key, @Nullable Object value, boolean replaceNull, boolean blocking) {
    forgetMiss(key);
    if (tx == null && !blocking) {
      return view.async()
          .putIfAbsent(key, Objects.requireNonNull(value))
          .thenApply(TransactionalCache::hit);
    }
    Function<@Nullable Object, @Nullable Hit<Object>> store =
        v ->
            replaceNull
                ? hit(view.putIfAbsent(key, Objects.requireNonNull(v)))
                : view.putUnlessCached(key, v);
    if (tx == null) {
      return completedFuture(store.apply(value));
    }
    // On the transaction's thread, so that two calls are decided in their order.
    boolean onThread = blocking || tx.isThreadBound();
    Object copy = value == null ? null : view.detach(value);
    return Futures.attempt(() -> occupant(tx, key, onThread))
        .thenCompose(
            hit -> {
              // One lock for both steps, since a reactive transaction's branches may race.
              synchronized (tx) {
                Put own = tx.pending(scoped, key);
                Hit<Object> held =
                    own == null
                        ? hit
                        : new Hit<>(own.value() == null ? null : view.detach(own.value()));
                if (held != null && (held.value() != null || !replaceNull)) {
                  return completedFuture(held);
                }
                Runnable commit =
                    bypasses(key)
                        ? () -> store(key, copy, null)
                        : () -> storeOrEvict(key, () -> store.apply(copy));
                tx.put(scoped, key, new Put(copy, commit));
              }
              return named.owner().recorded(tx).thenApply(settled -> null);
            });
  }

  /**
   * Evicts the keys, or the whole scope if null: now, or at the commit. An {@code early} eviction
   * happens now, and again however the transaction ends.
   */
  public CompletableFuture<Void> evict(
      @Nullable Collection<Object> keys, boolean early, boolean blocking) {
    Collection<Object> all = evicting(keys);
    return evictOnly(all, named.copiesOutside(scoped.scope(), all), early, blocking);
  }

  /** Notes that an eviction is coming, and gives its keys with their twins. */
  private @Nullable Collection<Object> evicting(@Nullable Collection<Object> keys) {
    if (!named.misses().isEmpty()) {
      named.misses().evicts();
    }
    return keys == null ? null : named.owner().twins(scoped.cache()).addTo(keys);
  }

  private @Nullable OtherCopies copiesOf(Object key) {
    return named.copiesOutside(
        scoped.scope(), named.owner().twins(scoped.cache()).addTo(List.of(key)));
  }

  private CompletableFuture<Void> evictOnly(
      @Nullable Collection<Object> keys,
      @Nullable OtherCopies others,
      boolean early,
      boolean blocking) {
    CompletableFuture<Void> deferred = tx == null ? null : defer(tx, keys, others, early);
    if (deferred != null && !early) {
      return deferred;
    }
    CompletableFuture<Void> now = evictNow(keys, blocking);
    if (others != null) {
      now = now.thenCombine(others.evictNow(blocking), (own, copies) -> null);
    }
    return deferred == null ? now : now.thenCompose(evicted -> deferred);
  }

  /** Evicts at the transaction's commit; with {@code always}, at a rollback too. */
  public CompletableFuture<Void> defer(
      TransactionBuffer until, @Nullable Collection<Object> keys, boolean always) {
    return defer(until, keys, named.copiesOutside(scoped.scope(), keys), always);
  }

  private CompletableFuture<Void> defer(
      TransactionBuffer until,
      @Nullable Collection<Object> keys,
      @Nullable OtherCopies others,
      boolean always) {
    if (others != null) {
      others.evictAtEnd(until, always);
    }
    evictAtEnd(until, keys, always);
    return named.owner().recorded(until);
  }

  void evictAtEnd(TransactionBuffer until, @Nullable Collection<Object> keys, boolean always) {
    if (keys == null) {
      until.clear(scoped, always);
    } else {
      keys.forEach(key -> until.evict(scoped, key, always));
    }
  }

  /** Whether the key has an entry, or will have after this transaction's put. */
  boolean holds(Object key) {
    return (tx != null && tx.pending(scoped, key) != null)
        || view.inspect(key).state() != EntryInfo.State.ABSENT;
  }

  CacheView<Object, Object> view() {
    return view;
  }

  CompletableFuture<Void> evictNow(@Nullable Collection<Object> keys, boolean blocking) {
    CompletableFuture<Void> evicted =
        blocking
            ? Futures.run(keys == null ? view::clear : () -> view.evictAll(keys))
            : keys == null ? view.async().clear() : view.async().evictAll(keys);
    return named.owner().invalidated(evicted);
  }

  /** What stands in the way of a {@code putIfAbsent}, apart from the transaction's own puts. */
  private CompletableFuture<@Nullable Hit<Object>> occupant(
      TransactionBuffer in, Object key, boolean blocking) {
    if (bypasses(key)) {
      return Futures.done();
    }
    Hit<Object> loaded = in.recall(scoped, key);
    if (loaded != null) {
      return completedFuture(loaded);
    }
    return blocking
        ? completedFuture(view.occupant(key))
        : CompletableFuture.supplyAsync(
            () -> view.occupant(key), named.owner().engine().executor());
  }

  /** The commit has happened, so nobody can be told. Whatever the key holds may be older. */
  private void storeOrEvict(Object key, Supplier<?> putIfAbsent) {
    try {
      var unused = putIfAbsent.get();
    } catch (UndecidedException | UncacheableValueException e) {
      view.evict(key);
    }
  }

  /** Whether the transaction has changed the key, so that its entry is out of date there. */
  boolean bypasses(Object key) {
    return tx != null && tx.hasChanged(scoped, key);
  }

  private void store(Object key, @Nullable Object value, @Nullable Duration ttl) {
    if (ttl == null) {
      view.put(key, value);
    } else {
      view.put(key, value, ttl);
    }
  }

  private CacheView<Object, Object> loading(@Nullable Object key) {
    if (tx != null) {
      return tx.dated(view)
          .waitingAtMost(
              named.pool().patienceInTransaction(key == null ? null : view.identity(key)));
    }
    Transactions transactions = named.owner().transactions();
    if (!transactions.mayHoldConnection()) {
      return view;
    }
    OptionalLong session = transactions.sessionBegan();
    return (session.isPresent() ? view.fromSnapshot(session.getAsLong()) : view)
        .waitingAtMost(named.pool().patience());
  }

  private <T> CompletableFuture<T> expecting(@Nullable Object key, Futures.Work<T> read) {
    Runnable over = expectLoad(key);
    CompletableFuture<T> result = Futures.attempt(read);
    result.whenComplete((value, failure) -> over.run());
    return result;
  }

  private static @Nullable Hit<Object> hit(@Nullable Object value) {
    return value == null ? null : new Hit<>(value);
  }
}
