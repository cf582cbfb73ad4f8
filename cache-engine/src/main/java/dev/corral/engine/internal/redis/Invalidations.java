package dev.corral.engine.internal.redis;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.corral.engine.internal.redis.InvalidationLog.Debt;
import dev.corral.engine.internal.store.Backlog;
import dev.corral.engine.internal.store.Bus;
import dev.corral.engine.internal.store.Message;
import dev.corral.engine.internal.store.Names;
import dev.corral.engine.internal.support.Time;
import dev.corral.engine.spi.Futures;
import io.lettuce.core.protocol.CommandType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Sends this node's invalidations until Redis has them. */
final class Invalidations {
  private static final int BATCH = 256;
  private static final long RETRY = 100 * Time.MILLI;

  private final RedisContext context;
  private final Router router;
  private final InvalidationLog log;
  private final RefusedInvalidations refusals;
  private final AtomicLong serial = new AtomicLong();
  private boolean delivering;
  private long deliverAt;

  Invalidations(RedisContext context, Router router) {
    this.context = context;
    this.router = router;
    log = context.invalidations();
    refusals = new RefusedInvalidations(context);
  }

  long pending() {
    return log.pending() + router.links().stream().filter(link -> link.owesReset).count();
  }

  byte[] message(Message.Kind kind, List<String> names) {
    return new Message(kind, nextId(), names).toBytes();
  }

  private String nextId() {
    return FirstReleaseNodes.messageId(context.node(), serial.incrementAndGet());
  }

  /** Why an invalidation that is still owed was refused, if one was. */
  @Nullable String refusal() {
    return log.pending() == 0 ? null : refusals.problem();
  }

  /** Queues evictions for the router's next flush. What Redis does not take goes to the backlog. */
  CompletableFuture<Void> send(List<String> names) {
    return inBatches(
        names, batch -> send(batch, Debt.EVICTION).exceptionally(failure -> keep(batch)));
  }

  private @Nullable Void keep(List<String> names) {
    log.missed(names);
    return null;
  }

  /** Sends the backlog to the primaries that can be reached. */
  void deliver(Bus.Listener listener) {
    if (delivering || context.time().real() < deliverAt || pending() == 0) {
      return;
    }
    List<CompletableFuture<?>> sent = new ArrayList<>();
    boolean anyOpen = false;
    for (PrimaryLink link : router.links()) {
      CommandConnection wire = link.wire();
      anyOpen |= wire != null;
      if (wire != null && link.owesReset) {
        sent.add(
            publish(wire, message(Message.Kind.RESET, List.of()))
                .thenRun(() -> link.owesReset = false));
      }
    }
    if (!anyOpen) {
      return;
    }
    for (Debt debt : Debt.values()) {
      sent.add(deliver(debt, listener));
    }
    router.flush();
    delivering = true;
    Futures.all(sent)
        .whenComplete(
            (unused, failure) -> {
              delivering = false;
              refusals.endRound();
              deliverAt = pending() == 0 ? 0 : context.time().real() + RETRY;
            });
  }

  private CompletableFuture<Void> deliver(Debt debt, Bus.Listener listener) {
    Backlog backlog = log.backlog(debt);
    Map<String, Long> waiting = backlog.snapshot();
    List<String> reachable =
        waiting.keySet().stream().filter(name -> router.session(name).isUp()).toList();
    Consumer<String> delivered =
        name -> {
          // A tag may stand in for keys here, and then this node's copy of its token is still
          // alive.
          if (Names.isTag(name) && debt == Debt.REPEAT) {
            listener.repeated(name);
          } else if (Names.isTag(name)) {
            listener.invalidated(name, false);
          }
          backlog.delivered(name, requireNonNull(waiting.get(name)));
        };
    return inBatches(reachable, batch -> deliver(batch, debt, delivered));
  }

  private CompletableFuture<Void> deliver(
      List<String> batch, Debt debt, Consumer<String> delivered) {
    TaskGuard guard = context.client().guard;
    return send(batch, debt)
        .thenRun(() -> batch.forEach(name -> guard.run(() -> delivered.accept(name))))
        .exceptionallyCompose(
            failure -> {
              Fault fault = Fault.of(failure);
              if (fault.isTurnedDown() && batch.size() > 1) {
                // One bad name must not hold up the others.
                var singly = batch.stream().map(name -> deliver(List.of(name), debt, delivered));
                return now(Futures.all(singly.toList()));
              }
              PrimaryLink link = router.link(batch.get(0));
              if (fault.isTurnedDown() && link != null) {
                refusals.note(batch.get(0), fault, link, log.backlog(debt));
              }
              return failedFuture(fault);
            });
  }

  private CompletableFuture<Void> inBatches(
      List<String> names, Function<List<String>, CompletableFuture<?>> send) {
    boolean merges = !names.isEmpty() && Dialect.of(router.link(names.get(0))).mergesScripts();
    int size = merges ? BATCH : 1;
    List<CompletableFuture<?>> batches = new ArrayList<>();
    for (int from = 0; from < names.size(); from += size) {
      batches.add(send.apply(names.subList(from, Math.min(names.size(), from + size))));
    }
    return Futures.all(batches);
  }

  private CompletableFuture<Void> send(List<String> names, Debt debt) {
    return context
        .client()
        .guard
        .start(() -> debt == Debt.MESSAGE ? tell(names) : evict(names, debt == Debt.REPEAT));
  }

  private CompletableFuture<Void> tell(List<String> names) {
    Request request = publishing(message(Message.Kind.EVICT, names));
    router.enqueue(request, router.link(names.get(0)));
    return request.thenAccept(receivers -> {});
  }

  private CompletableFuture<Void> evict(List<String> names, boolean repeat) {
    List<String> keys = new ArrayList<>();
    for (String name : names) {
      if (!Names.isTag(name)) {
        keys.add(context.key(name) + Names.LEASE);
      }
      keys.add(context.key(name));
    }
    String first = names.get(0);
    byte[] message =
        new Message(Message.Kind.EVICT, nextId() + (repeat ? Message.REPEAT : ""), names).toBytes();
    return delete(first, keys, message)
        .exceptionallyCompose(
            failure ->
                // A slot on the move takes one key at a time. The lease goes first, as the fence.
                Fault.of(failure).is("TRYAGAIN") && keys.size() == 2
                    ? now(delete(first, keys.subList(0, 1), message(Message.Kind.RELEASED, names)))
                        .thenCompose(unused -> now(delete(first, keys.subList(1, 2), message)))
                    : failedFuture(failure))
        .thenCompose(
            deletion -> {
              names.forEach(name -> log.taken(name, deletion.receipt));
              return Names.isTag(first) ? announce(first, message) : completedFuture(null);
            });
  }

  private CompletableFuture<Request> delete(String name, List<String> keys, byte[] message) {
    Request request = Request.script(name, Script.EVICT, keys, context.channel(), message);
    router.enqueue(request.inTurn(), router.link(name));
    return request.thenApply(reply -> request);
  }

  private <T> CompletableFuture<T> now(CompletableFuture<T> queued) {
    router.flush();
    return queued;
  }

  /**
   * Repeats a tag's eviction on the other primaries. A near entry then depends on the heartbeat of
   * its own primary alone, and not on that of the one with its tokens.
   */
  private CompletableFuture<Void> announce(String tag, byte[] message) {
    List<CompletableFuture<?>> sent = new ArrayList<>();
    for (PrimaryLink link : router.links()) {
      if (!link.shard().holds(tag)) {
        CommandConnection wire = link.wire();
        CompletableFuture<?> told =
            wire == null ? failedFuture(Fault.DOWN) : publish(wire, message);
        sent.add(told.handle((unused, failure) -> link.owesReset |= failure != null));
      }
    }
    return Futures.all(sent);
  }

  private Request publish(CommandConnection wire, byte[] message) {
    return wire.send(publishing(message));
  }

  private Request publishing(byte[] message) {
    return Request.command("", CommandType.PUBLISH, context.channel(), message);
  }
}
