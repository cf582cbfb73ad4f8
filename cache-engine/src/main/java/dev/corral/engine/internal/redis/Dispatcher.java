package dev.corral.engine.internal.redis;

import dev.corral.engine.internal.store.Bus;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.spi.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes work from any thread to the loop, in order unless it is urgent, and runs the timer. */
final class Dispatcher {
  private static final int MOST_AT_ONCE = 1024;
  private static final int BYTES_PER_NAME = 256;
  private static final long TICK = 25 * Time.MILLI;

  private final RedisConnector client;
  private final Router router;
  private final Invalidations invalidations;
  private final Queue<Runnable> submitted = new ConcurrentLinkedQueue<>();
  private final Queue<Runnable> urgent = new ConcurrentLinkedQueue<>();
  private final Backpressure backpressure = new Backpressure();
  private final AtomicBoolean draining = new AtomicBoolean();
  private final List<String> gathered = new ArrayList<>();
  private final List<CompletableFuture<Void>> gatheredFor = new ArrayList<>();
  private volatile boolean closed;
  private boolean inDrain;

  Dispatcher(RedisConnector client, Router router, Invalidations invalidations) {
    this.client = client;
    this.router = router;
    this.invalidations = invalidations;
  }

  /** Completes when each primary has been reached or tried once. */
  CompletableFuture<Void> start(Bus.Listener listener, long maxStaleness) {
    Runnable deliver = () -> invalidations.deliver(listener);
    CompletableFuture<Void> tried = router.start(listener, deliver);
    long period = Math.min(TICK, maxStaleness / 12);
    client.every(period, router::tick);
    client.every(period, deliver);
    return tried;
  }

  /** May wait for room in the queue. */
  Request submit(Request request) {
    if (!request.urgent) {
      long calls = (long) request.weight() * Backpressure.BYTES_PER_CALL;
      backpressure.hold(calls + request.bytes + request.followedBy, request);
    }
    route(request);
    return request;
  }

  private void route(Request request) {
    if (isDraining()) {
      sendGathered();
      client.guard.run(
          () -> router.enqueue(request, router.link(request.name)), request::completeExceptionally);
    } else if (closed) {
      request.completeExceptionally(Fault.DOWN);
    } else {
      queue(request.urgent ? urgent : submitted, () -> route(request));
    }
  }

  /** Evictions that come one after another share scripts and messages. */
  CompletableFuture<Void> invalidate(List<String> names) {
    CompletableFuture<Void> taken = new CompletableFuture<>();
    backpressure.hold(Backpressure.BYTES_PER_CALL + (long) names.size() * BYTES_PER_NAME, taken);
    onLoop(() -> isDraining() && !router.inCluster() ? gather(names) : invalidations.send(names))
        .whenComplete((unused, failure) -> complete(taken, failure));
    return taken;
  }

  /**
   * Completes once the requests so far have been written, as far as their connections have room.
   */
  CompletableFuture<?> flush() {
    return onLoop(() -> Futures.run(router::flush));
  }

  <T> CompletableFuture<T> onLoop(Supplier<CompletableFuture<T>> work) {
    return onLoop(submitted, work);
  }

  /** The same, ahead of what is queued. */
  <T> CompletableFuture<T> urgently(Supplier<CompletableFuture<T>> work) {
    return onLoop(urgent, work);
  }

  private <T> CompletableFuture<T> onLoop(
      Queue<Runnable> lane, Supplier<CompletableFuture<T>> work) {
    return CompletableFuture.supplyAsync(work, task -> queue(lane, task))
        .thenCompose(result -> result);
  }

  /** Call on the loop. From then on, requests fail on their own threads. */
  void close() {
    router.close();
    closed = true;
    runSubmitted(Integer.MAX_VALUE);
  }

  private boolean isDraining() {
    return client.loop.inEventLoop() && inDrain;
  }

  private void queue(Queue<Runnable> lane, Runnable task) {
    lane.add(task);
    if (closed || (draining.compareAndSet(false, true) && !client.execute(this::drain))) {
      runSubmitted(Integer.MAX_VALUE);
    }
  }

  private void drain() {
    draining.set(false);
    inDrain = true;
    runSubmitted(MOST_AT_ONCE);
    client.guard.run(this::sendGathered);
    inDrain = false;
    // Scheduled rather than executed, so that replies are read and timers run in between.
    if (!(submitted.isEmpty() && urgent.isEmpty()) && draining.compareAndSet(false, true)) {
      client.later(1, this::drain);
    }
    router.flush();
  }

  private void runSubmitted(int most) {
    run(urgent, most);
    run(submitted, most);
  }

  private void run(Queue<Runnable> lane, int most) {
    Runnable task;
    for (int ran = 0; ran < most && (task = lane.poll()) != null; ran++) {
      client.guard.run(task);
    }
  }

  private CompletableFuture<Void> gather(List<String> names) {
    gathered.addAll(names);
    CompletableFuture<Void> taken = new CompletableFuture<>();
    gatheredFor.add(taken);
    return taken;
  }

  private void sendGathered() {
    if (!gatheredFor.isEmpty()) {
      List<String> names = List.copyOf(gathered);
      List<CompletableFuture<Void>> callers = List.copyOf(gatheredFor);
      gathered.clear();
      gatheredFor.clear();
      client
          .guard
          .start(() -> invalidations.send(names))
          .whenComplete((unused, failure) -> callers.forEach(taken -> complete(taken, failure)));
    }
  }

  private static void complete(CompletableFuture<Void> taken, @Nullable Throwable failure) {
    if (failure == null) {
      taken.complete(null);
    } else {
      taken.completeExceptionally(failure);
    }
  }
}
