package dev.corral.spring.internal.cache;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps waiters that hold pooled connections from starving the load that they wait for.
 *
 * <p>A load that began outside a transaction on this node may still need a connection, so a waiter
 * in a transaction soon loads for itself, which frees the others too. Any other load has its
 * connection or uses another pool. Its waiters still give up before a pool would time out, since
 * two nodes can starve each other.
 */
final class PoolGuard {
  private static final Duration BRIEF = Duration.ofMillis(500);
  private static final Duration LONGEST = Duration.ofSeconds(5);
  private static final Object ANY_KEY = new Object();

  private final Map<Object, Integer> outside = new ConcurrentHashMap<>();
  private final Duration maxWait;

  PoolGuard(Duration maxWait) {
    this.maxWait = maxWait;
  }

  /** Notes a caller outside a transaction, until the result is run. Null stands for any key. */
  Runnable expect(@Nullable Object identity) {
    Object key = identity == null ? ANY_KEY : identity;
    outside.merge(key, 1, Integer::sum);
    return () -> outside.computeIfPresent(key, (k, callers) -> callers == 1 ? null : callers - 1);
  }

  Duration patienceInTransaction(@Nullable Object identity) {
    boolean atRisk =
        identity == null
            ? !outside.isEmpty()
            : outside.containsKey(identity) || outside.containsKey(ANY_KEY);
    return atRisk ? atMost(BRIEF) : patience();
  }

  Duration patience() {
    return atMost(LONGEST);
  }

  private Duration atMost(Duration limit) {
    return maxWait.compareTo(limit) < 0 ? maxWait : limit;
  }
}
