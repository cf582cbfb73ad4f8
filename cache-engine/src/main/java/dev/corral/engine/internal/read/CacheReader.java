package dev.corral.engine.internal.read;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.CacheStats.Count;
import dev.corral.engine.internal.call.CallOptions;
import dev.corral.engine.internal.call.CallRunner;
import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.core.CacheCore;
import dev.corral.engine.internal.load.ExternalLoad;
import dev.corral.engine.internal.load.LoadControls;
import dev.corral.engine.internal.load.LoaderRun;
import dev.corral.engine.internal.read.ReadResult.Done;
import dev.corral.engine.internal.read.ReadResult.MustLoad;
import dev.corral.engine.internal.read.ReadResult.Wait;
import dev.corral.engine.internal.shared.SharedRead;
import dev.corral.engine.internal.verify.Verifier;
import dev.corral.engine.internal.write.CacheWriter;
import dev.corral.engine.spi.Futures;
import dev.corral.engine.spi.Hit;
import dev.corral.engine.spi.Lookup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One cache's reading operations. Each takes a {@link KeyRead} through its waits to an answer. */
public final class CacheReader {
  final CacheCore cache;
  final CacheWriter writer;
  final LoadControls controls;
  final Verifier verifier;
  final Map<Object, Flight> flights = new ConcurrentHashMap<>();

  public CacheReader(
      CacheCore cache, CacheWriter writer, LoadControls controls, Verifier verifier) {
    this.verifier = verifier;
    this.cache = cache;
    this.writer = writer;
    this.controls = controls;
  }

  /** Returns the key's value, from the loader if need be. */
  public CompletableFuture<@Nullable Object> get(
      KeyCall call, Supplier<CompletionStage<?>> loader) {
    KeyRead read = new KeyRead(this, call, true);
    Reread reread =
        (options, runner, keys) -> get(cache.keys.call(options, runner, call.key()), loader);
    return verified(read, settle(read, read::startOrRethrow, reread), loader)
        .thenCompose(result -> finish(result, loader));
  }

  public CompletableFuture<@Nullable Object> refresh(
      KeyCall call, Supplier<CompletionStage<?>> loader) {
    KeyRead read = new KeyRead(this, call, false);
    return settle(read, () -> writer.inOrder(call, read::replace), null)
        .thenCompose(result -> finish(result, loader));
  }

  /** The first half of {@link #get}. */
  public CompletableFuture<Lookup<Object>> claim(KeyCall call) {
    return claim(new KeyRead(this, call, false));
  }

  /**
   * The same for a key that its caller has lately missed, so that it asks for the lease at once.
   */
  public CompletableFuture<Lookup<Object>> claimMissed(KeyCall call) {
    return claim(afterMiss(call));
  }

  private KeyRead afterMiss(KeyCall call) {
    KeyRead read = new KeyRead(this, call, false);
    read.hasSeen(SharedRead.ABSENT);
    return read;
  }

  private CompletableFuture<Lookup<Object>> claim(KeyRead read) {
    return verified(read, settle(read, read::startOrRethrow, null), null)
        .thenApply(
            result ->
                result instanceof MustLoad duty
                    ? new ExternalLoad(cache, controls, duty.load())
                    : new Hit<>(((Done) result).value()));
  }

  /** A hit or null, with no load and no wait for one. */
  public CompletableFuture<@Nullable Hit<Object>> find(KeyCall call) {
    KeyRead read = new KeyRead(this, call, false);
    return verified(read, writer.inOrder(call, read::find), null)
        .thenApply(
            done -> {
              read.tally().missed();
              refreshIfDue(read, null);
              return done == null ? null : new Hit<>(done.value());
            });
  }

  /** Stores a value that has been loaded already, if the key needs one and nobody is loading it. */
  public CompletableFuture<Void> offer(KeyCall call, @Nullable Object value) {
    if (cache.outdatedAt(call) != Long.MAX_VALUE) {
      cache.counters.add(Count.LOADS_OVERTAKEN);
      return Futures.done();
    }
    controls.limiter.exempt(call.runner());
    return Futures.attempt(afterMiss(call)::start)
        .thenCompose(
            result -> {
              if (result instanceof Wait wait) {
                wait.over().cancel(false);
              }
              return result instanceof MustLoad duty
                  ? duty.load().offer(value)
                  : Futures.<Void>done();
            })
        .whenComplete((done, failure) -> controls.leave(call.runner()));
  }

  private <T extends @Nullable ReadResult> CompletableFuture<T> verified(
      KeyRead read, CompletableFuture<T> result, @Nullable Supplier<CompletionStage<?>> loader) {
    return verifier.isOn()
        ? result.thenCompose(answer -> verify(read, loader).thenApply(passed -> answer))
        : result;
  }

  /** Offers a hit for verification: as the call's options say, or else with that loader. */
  CompletableFuture<Void> verify(KeyRead read, @Nullable Supplier<CompletionStage<?>> loader) {
    KeyCall call = read.call();
    var reloader = call.options().reloader();
    if (!read.tally().wasHit()) {
      return Futures.done();
    }
    return verifier.afterHit(
        call,
        () ->
            reloader != null
                ? reloader.apply(call.key())
                : loader == null ? null : () -> Futures.await(started(loader.get())));
  }

  /** Goes on, through any number of waits, to a value or a load. */
  private CompletableFuture<ReadResult> settle(
      KeyRead read, Supplier<CompletableFuture<ReadResult>> next, @Nullable Reread reread) {
    CallRunner runner = read.call().runner();
    return Futures.attempt(next::get)
        .thenCompose(
            result -> {
              refreshIfDue(read, reread);
              return result instanceof Wait wait
                  ? pause(runner, List.of(wait))
                      .thenCompose(over -> settle(read, wait.next(), reread))
                  : completedFuture(result);
            })
        .whenComplete(
            (result, failure) -> {
              if (!(result instanceof MustLoad)) {
                controls.leave(runner);
              }
            });
  }

  /** Waits for other callers, and fails if this one is cancelled or interrupted first. */
  CompletableFuture<Void> pause(CallRunner runner, Collection<Wait> waits) {
    // A permit is for loading, not for waiting on somebody else's load.
    boolean forPermit = false;
    List<CompletableFuture<?>> overs = new ArrayList<>(waits.size());
    for (Wait wait : waits) {
      forPermit |= wait.forPermit();
      overs.add(wait.over());
    }
    if (!forPermit) {
      controls.leave(runner);
    }
    CompletableFuture<Throwable> stopped = runner.stopped();
    return runner.after(
        Futures.all(overs),
        (over, never) -> stopped.isDone() ? Futures.failed(stopped.join()) : Futures.done());
  }

  private CompletableFuture<@Nullable Object> finish(
      ReadResult result, Supplier<CompletionStage<?>> loader) {
    if (!(result instanceof MustLoad duty)) {
      return completedFuture(((Done) result).value());
    }
    return new LoaderRun(cache, controls, List.of(duty.load()))
        .run(() -> started(loader.get()).thenApply(Collections::singletonList))
        .thenApply(values -> values.get(0));
  }

  static <T> CompletableFuture<T> started(@Nullable CompletionStage<? extends T> loading) {
    CompletableFuture<T> result = new CompletableFuture<>();
    requireNonNull(loading, "The loader returned null instead of a future.")
        .whenComplete(
            (value, failure) -> {
              if (failure == null) {
                result.complete(value);
              } else {
                result.completeExceptionally(new CompletionException(Futures.cause(failure)));
              }
            });
    return result;
  }

  /** Reads keys again with the call's own loader. */
  interface Reread {
    CompletableFuture<?> start(CallOptions options, CallRunner runner, Set<Object> keys);
  }

  private void refreshIfDue(KeyRead read, @Nullable Reread reread) {
    if (read.tally().takeDue()) {
      refresh(List.of(read.call()), reread);
    }
  }

  /** Refreshes what was due: as the call's options say, or else by {@code reread} if it has one. */
  void refreshIfDue(Collection<KeyRead> reads, @Nullable Reread reread) {
    List<KeyCall> due = new ArrayList<>(0);
    for (KeyRead read : reads) {
      if (read.tally().takeDue()) {
        due.add(read.call());
      }
    }
    if (!due.isEmpty()) {
      refresh(due, reread);
    }
  }

  private void refresh(List<KeyCall> due, @Nullable Reread reread) {
    CallOptions options = due.get(0).options();
    if (options.refresher() != null) {
      controls.refresher.request(due, options.refresher());
    } else if (reread != null) {
      // The loader is the caller's own, so it may still see the caller's snapshot.
      CallOptions background = options.forRefresh();
      controls.refresher.request(
          due,
          keys ->
              () -> {
                CallRunner runner = cache.node.newCall();
                Futures.await(runner.runHere(() -> reread.start(background, runner, keys)));
              });
    }
  }
}
