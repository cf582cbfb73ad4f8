package dev.corral.monitor;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a survey of the namespace in Redis found. It names keys, and holds no value.
 *
 * @param keys how many keys were examined: entries, leases and Corral's own
 * @param complete whether those were all of the namespace's keys
 * @param ttls how many of the entries fall in each band of time left, shortest first
 * @param biggest the ten entries that take most memory, biggest first
 * @param keysWithoutTtl how many keys will never expire
 * @param findings what should be looked into; empty if all is well
 */
public record AuditReport(
    int keys,
    boolean complete,
    List<TtlBand> ttls,
    List<Entry> biggest,
    int keysWithoutTtl,
    List<Finding> findings) {

  /**
   * The entries with more time left than the band before, and at most {@code upTo}.
   *
   * @param upTo null in the last band, which has no end
   */
  public record TtlBand(@Nullable Duration upTo, int entries) {}

  /** A key in Redis, and the memory that Redis says it takes. */
  public record Entry(String key, long bytes) {}

  /** Something that was seen, and what to do about it. */
  public record Finding(Kind kind, String problem, String advice) {}

  /** What a finding is about. */
  public enum Kind {
    /** Keys that will never expire. */
    NO_TTL,
    /** Much of one cache expires at nearly the same moment. */
    BUNCHED_EXPIRY,
    /** Entries of a megabyte or more. */
    BIG_ENTRIES,
    /** What Redis does when its memory is full does not suit a cache. */
    MEMORY_POLICY,
    /** Part of the survey was not made: a limit was reached, or Redis refused or failed. */
    NOT_CHECKED
  }
}
