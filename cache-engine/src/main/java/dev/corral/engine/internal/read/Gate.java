package dev.corral.engine.internal.read;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.corral.engine.internal.support.Time;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code maxConcurrentLoads}: one permit for each running loader of a cache.
 *
 * <p>A caller takes its permit before its lease, so nobody waits for a load that is itself waiting
 * for a permit. A nested load queues like any other, unless the loaders that it would wait for may
 * be waiting for it; then it runs on the permit of the loader that called it.
 */
final class Gate {
  private final int limit;
  private final Time time;
  private final Set<Caller> queue = new LinkedHashSet<>();
  // The caches that this cache's loaders have been seen to read.
  private final Set<Gate> callees = ConcurrentHashMap.newKeySet();
  private int running;
  private long movedAt;

  /** A limit of zero is none. */
  Gate(int limit, Time time) {
    this.limit = limit;
    this.time = time;
  }

  void calls(Gate callee) {
    callees.add(callee);
  }

  /** Whether the caller may run its loader now. If so, it must {@link #leave}. */
  boolean enter(Caller caller) {
    if (limit == 0 || isInCycle(caller)) {
      return true;
    }
    synchronized (this) {
      if (!caller.hasPermit && !caller.exempt && running < limit) {
        admit(caller);
      }
      return caller.hasPermit || caller.exempt;
    }
  }

  /** Completes when it is worth trying {@link #enter} again. */
  CompletableFuture<Void> await(Call call) {
    Caller caller = call.caller;
    CompletableFuture<Void> admission;
    synchronized (this) {
      call.wantsPermit = true;
      if (enter(caller)) {
        return completedFuture(null);
      }
      if (caller.admission == null) {
        caller.admission = new CompletableFuture<>();
        queue.add(caller);
      }
      admission = caller.admission;
    }
    long patience = call.cache.policy.maxWait;
    return call.cache.node.waits.until(
        admission, () -> isInCycle(caller) || isStuck(caller, patience));
  }

  /** Returns the caller's permit or its place in the queue, whichever it has. */
  void leave(Caller caller) {
    if (limit == 0) {
      return;
    }
    CompletableFuture<Void> abandoned;
    CompletableFuture<Void> admitted = null;
    synchronized (this) {
      abandoned = dequeue(caller);
      caller.exempt = false;
      if (caller.hasPermit) {
        caller.hasPermit = false;
        running--;
        if (!queue.isEmpty()) {
          Caller next = queue.iterator().next();
          admitted = dequeue(next);
          admit(next);
        }
      }
    }
    Stream.of(abandoned, admitted)
        .filter(Objects::nonNull)
        .forEach(waiting -> waiting.complete(null));
  }

  private void admit(Caller caller) {
    caller.hasPermit = true;
    running++;
    movedAt = time.running();
  }

  private @Nullable CompletableFuture<Void> dequeue(Caller caller) {
    CompletableFuture<Void> admission = caller.admission;
    caller.admission = null;
    queue.remove(caller);
    return admission;
  }

  // Nesting across threads cannot be seen, so a gate that stands still lets one caller by.
  private synchronized boolean isStuck(Caller caller, long patience) {
    if (!caller.exempt && time.running() - movedAt >= patience) {
      movedAt = time.running();
      caller.exempt = true;
    }
    return caller.exempt;
  }

  private boolean isInCycle(Caller caller) {
    for (Caller outer = caller.parent; outer != null; outer = outer.parent) {
      if (reaches(outer.cache.gate, new HashSet<>())) {
        return true;
      }
    }
    return false;
  }

  private boolean reaches(Gate target, Set<Gate> visited) {
    return this == target
        || (visited.add(this) && callees.stream().anyMatch(next -> next.reaches(target, visited)));
  }
}
