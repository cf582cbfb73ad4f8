package dev.corral;

import java.util.Map;

/**
 * One node's figures for one cache.
 *
 * @param counts how often each thing has happened
 * @param nearEntries entries in this process
 * @param nearBytes their estimated size on the heap
 * @param pendingInvalidations invalidations that Redis has yet to take
 */
public record CacheStats(
    Map<Count, Long> counts, long nearEntries, long nearBytes, long pendingInvalidations) {

  /** What is counted. Each key that is read is one near hit, one shared hit or one miss. */
  public enum Count {
    /** Reads answered from this process. */
    NEAR_HITS,
    /** Reads answered from Redis. */
    SHARED_HITS,
    /** Reads that found nothing to serve. */
    MISSES,
    /** Hits on a remembered absence. */
    NULL_HITS,
    /** Misses that the Bloom filter kept from the loader. */
    FILTER_REJECTIONS,
    /** Loader calls that returned. */
    LOAD_SUCCESSES,
    /** Loader calls that threw. */
    LOAD_FAILURES,
    /** Misses answered by another caller's load. */
    LOADS_SPARED,
    /** Loaded values that were not stored, because an invalidation came first. */
    LOADS_OVERTAKEN,
    /** Times this node found the key's lease held by another load. */
    LEASE_WAITS,
    /** Loads begun because the lease's holder died or outlasted {@code maxWait}. */
    LEASE_TAKEOVERS,
    /** Values served past their TTL under {@code logicalExpiry}. */
    STALE_WHILE_REFRESHING,
    /** Values served past their TTL under {@code staleIfError}. */
    STALE_ON_ERROR,
    /** Background refreshes started. */
    REFRESHES,
    /** Values stored, by a put or a load. A load's counts as it is sent to Redis. */
    PUTS,
    /** Near entries dropped for lack of memory or for age. */
    NEAR_EVICTIONS,
    /** Keys, tags and clears that this node invalidated. */
    INVALIDATIONS_SENT,
    /** Keys, tags and clears that other nodes invalidated. */
    INVALIDATIONS_HEARD,
    /** Values that were mutable and could not be copied, or were too large. */
    UNCACHEABLE_VALUES,
    /** Entries that were damaged, foreign or of another type. */
    UNREADABLE_ENTRIES,
    /**
     * Near copies served although Redis could not confirm them, under {@code staleIfOverloaded}.
     */
    UNCONFIRMED_HITS,
    /** Values served past their TTL under {@code staleIfSlow}. */
    STALE_ON_SLOW,
    /** Loader calls that outlasted {@code loadTimeout}. They count as failures too. */
    LOAD_TIMEOUTS,
    /** Hits on an exception that {@code errorTtl} remembered. */
    ERROR_HITS,
    /** Absences that were kept out of Redis, because they had used up their share of it. */
    ABSENCES_NOT_SHARED,
    /** Values that were kept in the process, because another node could not rebuild them. */
    LOCAL_VALUES,
    /** Hits that were compared with their source. */
    VERIFIED_HITS,
    /** Of those, the ones that were stale. */
    STALE_HITS,
    /** Misses that were due to a bypass. */
    BYPASSED_READS,
    /** Loads of a key that the source does not have. */
    ABSENT_LOADS,
    /** Loads whose result a condition, such as Spring's {@code unless}, kept out of the cache. */
    VETOED_LOADS,
    /** Clears, by this node or another. They count as invalidations too. */
    CLEARS,
    /** Evictions of tags that its entries bear, by any node. They count as invalidations too. */
    TAG_EVICTIONS
  }

  /** How often something has happened. */
  public long count(Count what) {
    return counts.getOrDefault(what, 0L);
  }

  /** Reads answered from either tier. */
  public long hits() {
    return count(Count.NEAR_HITS) + count(Count.SHARED_HITS);
  }

  /** Reads that found nothing to serve. */
  public long misses() {
    return count(Count.MISSES);
  }

  /** Loader calls that have ended. */
  public long loads() {
    return count(Count.LOAD_SUCCESSES) + count(Count.LOAD_FAILURES);
  }
}
