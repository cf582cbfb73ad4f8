package dev.corral.spring.internal.aop;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.engine.internal.spi.CacheView;
import dev.corral.engine.internal.spi.Claim;
import dev.corral.engine.internal.spi.Hit;
import dev.corral.engine.internal.spi.Turn;
import dev.corral.spring.internal.cache.Access;
import dev.corral.spring.internal.cache.Futures;
import dev.corral.spring.internal.key.SpringKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;

/**
 * One execution of a call, in Spring's order: early evictions, lookups, the method unless there was
 * a hit, puts, late evictions. A publisher has one for each subscription.
 *
 * <p>Of several caches, only the last is claimed, so a call never holds one lease while it waits
 * for another. The others are offered the result, which they refuse if it has been overtaken.
 */
final class Run {
  private final Call call;
  private final Mode mode;
  private final Invoker invoker;
  private final ValueType valueType;
  private final List<Lookup> lookups = new ArrayList<>(1);
  private final List<Eviction> early = new ArrayList<>(0);

  private volatile @Nullable Turn<Object> turn;
  private volatile @Nullable CompletableFuture<?> waiting;
  private volatile boolean cancelled;
  private Runnable leave = () -> {};
  private boolean refreshing;
  private boolean mustRun;
  private boolean hit;

  private record Lookup(Step step, Site site, Object key) {}

  private record Eviction(Site site, @Nullable List<Object> keys) {}

  Run(Call call, Mode mode, Invoker invoker) {
    this.call = call;
    this.mode = mode;
    this.invoker = invoker;
    this.valueType = call.plan().valueType();
  }

  /** Gives what the method returns or, if that is a future or publisher, what it holds. */
  CompletableFuture<@Nullable Object> start() {
    CompletableFuture<@Nullable Object> result = Futures.attempt(this::steps);
    return result.whenComplete((value, failure) -> release());
  }

  /** The caller has gone. A method that is running goes on, and its puts and evictions follow. */
  void cancel() {
    cancelled = true;
    CompletableFuture<?> claim = waiting;
    if (claim != null) {
      claim.cancel(false);
    }
    abandon();
  }

  boolean isCancelled() {
    return cancelled;
  }

  private CompletableFuture<@Nullable Object> steps() {
    List<Step> reads = call.steps(operation -> operation.kind().reads());
    if (!reads.isEmpty() && reads.get(0).operation().kind() == Operation.Kind.READ_ALL) {
      return new BulkRead(call, reads.get(0), mode, invoker).start();
    }
    for (Step read : reads) {
      if (read.applies(null)) {
        read.sites().forEach(site -> lookups.add(new Lookup(read, site, read.key(null))));
      }
    }
    if (takeRefresh()) {
      return lookUp(0);
    }
    mustRun = !lookups.isEmpty() && puts().stream().anyMatch(Step::mayApply);
    for (Step step : call.steps(Operation::evictsEarly)) {
      if (step.applies(null)) {
        early.addAll(evictions(step, null));
      }
    }
    return evict(early, true, mode)
        .thenCompose(evicted -> lookUp(0))
        .thenCompose(result -> evictLate(result).thenApply(evicted -> result));
  }

  /** If this call is a background refresh, it does nothing but load that one entry. */
  private boolean takeRefresh() {
    Refreshes refreshes = call.plan().refreshes();
    for (Lookup lookup : refreshes.any() ? lookups : List.<Lookup>of()) {
      if (lookup.site() instanceof OwnSite own
          && refreshes.take(own.access(), SpringKeys.toEngine(lookup.key()))) {
        lookups.clear();
        lookups.add(
            new Lookup(
                lookup.step(),
                new OwnSite(own.access().through(CacheView::refreshing)),
                lookup.key()));
        refreshing = true;
        break;
      }
    }
    return refreshing;
  }

  private CompletableFuture<@Nullable Object> lookUp(int index) {
    if (index == lookups.size()) {
      return load();
    }
    return ask(lookups.get(index), index == lookups.size() - 1)
        .thenCompose(
            answer -> {
              if (answer instanceof Hit<Object> found && valueType.accepts(found.value())) {
                hit = true;
                return mustRun ? load() : completedFuture(valueType.fromStored(found.value()));
              }
              if (answer instanceof Turn<Object> mine) {
                turn = mine;
              }
              return lookUp(index + 1);
            });
  }

  private CompletableFuture<? extends @Nullable Claim<Object>> ask(Lookup lookup, boolean last) {
    if (mustRun || !(lookup.site() instanceof OwnSite own)) {
      return lookup.site().find(lookup.key(), mode);
    }
    Object key = SpringKeys.toEngine(lookup.key());
    Access access =
        (refreshing
                ? own.access()
                : call.plan().refreshes().enable(own, call, keys -> call.declaredArgs()))
            .in(mode.tx());
    if (!last || !access.sharesLoads()) {
      return access.find(key, mode.blocksBefore());
    }
    leave = access.expectLoad(key);
    CompletableFuture<Claim<Object>> claim = access.claim(key, mode.blocksBefore());
    waiting = claim;
    if (cancelled) {
      claim.cancel(false);
    }
    return claim.exceptionallyCompose(
        failure -> Futures.failed(call.plan().method().asThrown(Futures.cause(failure))));
  }

  private CompletableFuture<@Nullable Object> load() {
    if (cancelled && turn != null) {
      return Futures.failed(new CancellationException());
    }
    Turn<Object> mine = turn;
    Runnable left = mine == null ? () -> {} : mine.enter();
    CompletableFuture<@Nullable Object> running;
    try {
      running = invoke();
    } finally {
      left.run();
    }
    return running
        .handle(
            (result, failure) -> failure == null ? store(result) : recover(Futures.cause(failure)))
        .thenCompose(next -> next);
  }

  /**
   * A transaction that begins inside this advice commits after the early evictions, and a reader
   * may have put the old value back by then. So it repeats them, as one outside would defer them.
   */
  private CompletableFuture<@Nullable Object> invoke() {
    Supplier<CompletableFuture<@Nullable Object>> method =
        () -> Futures.attempt(() -> invoker.invoke(null));
    if (early.isEmpty() || !lookups.isEmpty()) {
      return method.get();
    }
    if (call.plan().shape().isDeferred()) {
      return method
          .get()
          .thenCompose(result -> evict(early, false, mode).thenApply(evicted -> result));
    }
    List<Eviction> own =
        early.stream().filter(eviction -> eviction.site() instanceof OwnSite).toList();
    return call.plan()
        .caches()
        .transactions()
        .observing(tx -> Futures.await(evict(own, true, mode.in(tx))), method);
  }

  private CompletableFuture<@Nullable Object> store(@Nullable Object result) {
    Object seen = ObjectUtils.unwrapOptional(result);
    Object value = valueType.toStored(result);
    return Futures.each(hit ? List.of() : lookups, lookup -> fill(lookup, seen, value))
        .thenCompose(
            filled -> Futures.each(refreshing ? List.of() : puts(), put -> put(put, seen, value)))
        .thenApply(stored -> result);
  }

  private CompletableFuture<Void> fill(
      Lookup lookup, @Nullable Object seen, @Nullable Object value) {
    Turn<Object> mine = lookup.equals(lookups.get(lookups.size() - 1)) ? turn : null;
    if (lookup.step().vetoes(seen) || call.hasStrayed()) {
      if (mine != null) {
        mine.veto();
      }
      // Otherwise the old value would be served, and refreshed in vain, until its grace ran out.
      return refreshing ? lookup.site().evict(List.of(lookup.key()), false, mode) : Futures.done();
    }
    if (mine == null) {
      return lookup.site().offer(lookup.key(), value, mode);
    }
    return mode.blocksAfter() ? Futures.run(() -> mine.fill(value)) : mine.fillAsync(value);
  }

  private CompletableFuture<Void> put(Step put, @Nullable Object seen, @Nullable Object value) {
    if (!put.applies(seen) || put.vetoes(seen)) {
      return Futures.done();
    }
    Object key = put.key(seen);
    return Futures.each(
        put.sites(),
        site ->
            (mode.workedApart()
                    ? site.evict(List.of(key), false, mode.in(null))
                    : Futures.<Void>done())
                .thenCompose(evicted -> site.put(key, value, mode)));
  }

  private CompletableFuture<@Nullable Object> recover(Throwable failure) {
    Turn<Object> mine = turn;
    if (failure instanceof CancellationException || failure instanceof InterruptedException) {
      // That befell this caller, not the load, so a waiter takes over. A write may have got
      // through.
      abandon();
      return Futures.attempt(() -> cancelled ? evictLate(null) : Futures.done())
          .handle((evicted, withoutResult) -> null)
          .thenCompose(nothing -> Futures.failed(failure));
    }
    if (mine == null) {
      return Futures.failed(failure);
    }
    return (mode.blocksAfter() ? completedFuture(mine.fail(failure)) : mine.failAsync(failure))
        .thenCompose(
            stale ->
                stale == null || refreshing
                    ? Futures.failed(failure)
                    : completedFuture(valueType.fromStored(stale.value())));
  }

  private CompletableFuture<Void> evictLate(@Nullable Object result) {
    Object seen = ObjectUtils.unwrapOptional(result);
    return Futures.each(
        mode.workedApart() ? List.of(mode.in(null), mode) : List.of(mode),
        each -> evictLate(seen, each));
  }

  private CompletableFuture<Void> evictLate(@Nullable Object seen, Mode mode) {
    return Futures.each(
        call.steps(Operation::evictsLate),
        step -> {
          if (!step.applies(seen)) {
            return Futures.done();
          }
          return step.operation().kind() == Operation.Kind.EVICT_TAGS
              ? Futures.each(
                  step.tags(seen),
                  tag -> call.plan().caches().evictTag(tag, mode.tx(), mode.blocksAfter()))
              : evict(evictions(step, seen), false, mode);
        });
  }

  private static List<Eviction> evictions(Step step, @Nullable Object result) {
    List<Object> keys = step.operation().kind() == Operation.Kind.CLEAR ? null : step.keys(result);
    return step.sites().stream().map(site -> new Eviction(site, keys)).toList();
  }

  private static CompletableFuture<Void> evict(List<Eviction> evictions, boolean early, Mode mode) {
    return Futures.each(evictions, eviction -> eviction.site().evict(eviction.keys(), early, mode));
  }

  private List<Step> puts() {
    return call.steps(operation -> operation.kind() == Operation.Kind.PUT);
  }

  private void release() {
    abandon();
    leave.run();
  }

  private void abandon() {
    Turn<Object> mine = turn;
    if (mine != null) {
      mine.abandon();
    }
  }
}
