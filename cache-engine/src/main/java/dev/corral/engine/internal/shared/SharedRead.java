package dev.corral.engine.internal.shared;

import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.internal.store.Store;
import org.jspecify.annotations.Nullable;

/**
 * What Redis had for a key.
 *
 * @param entry null unless it is valid and fits the call; it may be past its TTL
 * @param head names whatever was there
 * @param failed whether Redis did not say
 * @param lease what came of asking for the lease, if that was done as soon as Redis had nothing
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record SharedRead(
    @Nullable Entry entry,
    byte[] head,
    long askedAt,
    boolean failed,
    SharedTier.@Nullable LeaseReply lease) {
  static final SharedRead ABSENT = new SharedRead(null, Store.NO_ENTRY, 0, false);
  static final SharedRead FAILED = new SharedRead(null, Store.NO_ENTRY, 0, true);

  SharedRead(@Nullable Entry entry, byte[] head, long askedAt, boolean failed) {
    this(entry, head, askedAt, failed, null);
  }

  static SharedRead absent(SharedTier.LeaseReply lease) {
    return new SharedRead(null, Store.NO_ENTRY, 0, false, lease);
  }

  /** Whether Redis has said that it holds nothing that the call could use, even as an old value. */
  public boolean isMiss() {
    return entry == null && !failed;
  }
}
