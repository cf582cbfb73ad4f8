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
 * @param doubted the digest of the entry's stamp if that was rejected, perhaps by an old token
 * @param lease what came of asking for the lease, if that was done as soon as Redis had nothing
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or changed.
public record SharedRead(
    @Nullable Entry entry,
    byte[] head,
    long askedAt,
    boolean failed,
    @Nullable String doubted,
    SharedTier.@Nullable LeaseReply lease) {
  public static final SharedRead ABSENT = new SharedRead(null, Store.NO_ENTRY, 0, false);

  /** For a caller that is to have the lease whatever entry there is. */
  public static final SharedRead ANY = new SharedRead(null, Store.ANY_ENTRY, 0, false);

  static final SharedRead FAILED = new SharedRead(null, Store.NO_ENTRY, 0, true);

  SharedRead(@Nullable Entry entry, byte[] head, long askedAt, boolean failed) {
    this(entry, head, askedAt, failed, null, null);
  }

  static SharedRead absent(SharedTier.LeaseReply lease) {
    return new SharedRead(null, Store.NO_ENTRY, 0, false, null, lease);
  }

  static SharedRead doubted(byte[] head, String digest) {
    return new SharedRead(null, head, 0, false, digest, null);
  }

  /** Whether Redis has said that it holds nothing that the call could use, even as an old value. */
  public boolean isMiss() {
    return entry == null && !failed;
  }
}
