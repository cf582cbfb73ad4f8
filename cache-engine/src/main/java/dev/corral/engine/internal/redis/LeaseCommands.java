package dev.corral.engine.internal.redis;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.engine.internal.store.Handover;
import dev.corral.engine.internal.store.Message;
import dev.corral.engine.internal.store.Names;
import dev.corral.engine.internal.store.Store;
import dev.corral.engine.internal.store.Store.Grant;
import io.lettuce.core.protocol.CommandType;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** The commands of a lease's life, as {@link Store} describes them. */
final class LeaseCommands {
  private final RedisContext context;
  private final Router router;
  private final Dispatcher dispatcher;
  private final Invalidations invalidations;
  // By lease, the requests for it that are unanswered.
  private final Map<String, Request> acquiring = new ConcurrentHashMap<>();
  // As the last fill that was waited for found.
  private volatile long subscribers;

  LeaseCommands(
      RedisContext context, Router router, Dispatcher dispatcher, Invalidations invalidations) {
    this.context = context;
    this.router = router;
    this.dispatcher = dispatcher;
    this.invalidations = invalidations;
  }

  CompletableFuture<Grant> acquire(
      String name, String lease, long millis, byte[] rejected, String takeFrom) {
    boolean plain = rejected.length == 0 && takeFrom.isEmpty();
    if (plain && router.inCluster() && !Dialect.of(router.link(name)).confined()) {
      return acquireWithoutScript(name, lease, millis);
    }
    Request request = acquiring(name, lease, millis, rejected, takeFrom);
    return grant(lease, plain ? request.mergingInto(MergedScript.LEASES) : request);
  }

  /**
   * A Cluster cannot merge scripts, and one of its own costs Redis twice what these commands do.
   * The read comes second, so that it sees the entry of any load that held the lease before.
   */
  private CompletableFuture<Grant> acquireWithoutScript(String name, String lease, long millis) {
    String key = context.key(name);
    Request set =
        Request.command(name, CommandType.SET, key + Names.LEASE, lease, "NX", "PX", millis);
    submit(lease, set);
    Request read = dispatcher.submit(Request.command(name, CommandType.GET, key).guard());
    return CompletableFuture.allOf(set, read)
        .handle((both, failure) -> judge(name, lease, millis, set, read))
        .thenCompose(Function.identity());
  }

  private CompletableFuture<Grant> judge(
      String name, String lease, long millis, Request set, Request read) {
    boolean taken = set.fault() == null && set.join() != null;
    Fault fault = read.fault();
    boolean newEntry = fault == null && read.join() instanceof byte[] entry && entry.length > 0;
    if (taken && (newEntry || fault != null)) {
      release(name, lease, Message.Kind.RELEASED);
    }
    if (newEntry) {
      return completedFuture(new Grant.NewEntry());
    }
    fault = fault != null ? fault : set.fault();
    if (fault != null) {
      return CompletableFuture.failedFuture(fault);
    }
    // Only the script can join those who wait.
    return taken
        ? completedFuture(new Grant.Granted())
        : grant(lease, acquiring(name, lease, millis, Store.NO_ENTRY, ""));
  }

  private Request acquiring(
      String name, String lease, long millis, byte[] rejected, String takeFrom) {
    List<String> keys = context.entryAndLease(name);
    return Request.script(name, Script.ACQUIRE, keys, lease, millis, rejected, takeFrom);
  }

  private CompletableFuture<Grant> grant(String lease, Request request) {
    return submit(lease, request)
        .thenApply(
            answer -> {
              List<?> reply = (List<?>) answer;
              if (reply.size() > 1) {
                return new Grant.Held(Request.text(reply.get(0)), (Long) reply.get(1));
              }
              return Request.isYes(reply) ? new Grant.Granted() : new Grant.NewEntry();
            });
  }

  private Request submit(String lease, Request request) {
    acquiring.put(lease, request);
    request.whenComplete((reply, failure) -> acquiring.remove(lease, request));
    return dispatcher.submit(request.guard());
  }

  CompletableFuture<Boolean> renew(String name, String lease, long millis) {
    // A renewal can overtake the request for its lease, and then finding none means nothing.
    Request asked = acquiring.get(lease);
    if (asked != null && asked.sentAt == 0) {
      return completedFuture(true);
    }
    return dispatcher
        .submit(Request.script(name, Script.RENEW, leaseKey(name), lease, millis).urgently())
        .thenApply(reply -> Request.isYes(reply) || asked != null);
  }

  CompletableFuture<?> release(String name, String lease, Message.Kind how) {
    byte[] message = invalidations.message(how, List.of(name));
    return dispatcher.submit(
        Request.script(name, Script.RELEASE, leaseKey(name), lease, context.channel(), message));
  }

  CompletableFuture<Boolean> fill(String name, String lease, byte[] entry, long millis) {
    Request.Deferred message = () -> invalidations.message(Message.Kind.RELEASED, List.of(name));
    List<String> keys = context.entryAndLease(name);
    // A confined script cannot count its listeners.
    long handover = Dialect.of(router.link(name)).confined() ? 0 : Handover.largestFor(subscribers);
    String channel = context.channel();
    Request request =
        Request.script(name, Script.FILL, keys, lease, entry, millis, channel, message, handover);
    return dispatcher
        .submit(request.guard().mergingInto(MergedScript.FILLS))
        .thenApply(reply -> filled((List<?>) reply));
  }

  private boolean filled(List<?> reply) {
    if (reply.size() > 1) {
      subscribers = (Long) reply.get(1);
    }
    return Request.isYes(reply);
  }

  private List<String> leaseKey(String name) {
    return List.of(context.key(name) + Names.LEASE);
  }
}
