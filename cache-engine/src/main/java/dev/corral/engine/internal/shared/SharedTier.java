package dev.corral.engine.internal.shared;

import dev.corral.engine.internal.call.KeyCall;
import dev.corral.engine.internal.entry.Entry;
import dev.corral.engine.internal.entry.PendingEntry;
import dev.corral.engine.internal.store.Session;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.ObjIntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A cache's entries and leases in Redis, or the lack of them. The futures of reads and leases never
 * fail, and complete where the call's steps run.
 */
public interface SharedTier {
  /** For a cache that keeps its values in the process, and a call that Redis has failed. */
  SharedTier NONE = new NoSharedTier();

  /** How a caller asks for a lease. */
  enum Ask {
    IF_FREE,
    /** Its load will not be stored, so any caller whose load will be may take the lease from it. */
    FOR_OUTDATED_LOAD,
    /** Takes it from any holder. */
    BY_FORCE
  }

  /** What came of asking for a lease. */
  sealed interface LeaseReply {}

  /** The caller is to load, under this lease if the tier has any. */
  record Granted(@Nullable Lease lease) implements LeaseReply {}

  /**
   * Another load has the lease.
   *
   * @param lease to fill under, for a caller that will not wait
   * @param loadBeganAt the moment at which that load began
   * @param nanosLeft until the lease runs out unless it is renewed
   */
  record Taken(Lease lease, Session session, long loadBeganAt, long nanosLeft)
      implements LeaseReply {}

  /** The replies that carry nothing. */
  enum NoLease implements LeaseReply {
    /** There is an entry that the caller has not seen, or has judged by an old token. */
    NEW_ENTRY,
    UNAVAILABLE
  }

  CompletableFuture<SharedRead> read(KeyCall call, boolean slide);

  /**
   * As {@link #read}, for a caller that asks for the {@link #lease} if it finds nothing. That
   * checks the call's tokens, so this may reject an entry by this node's copies of them.
   *
   * @param ifAbsent if given, how to ask for the lease as soon as Redis has said that there is no
   *     entry. That spares the caller a wake-up, so it is called on a thread that must not block.
   */
  CompletableFuture<SharedRead> readBeforeLoad(KeyCall call, @Nullable Supplier<Ask> ifAbsent);

  /** The same without asking, given the entry that was stored under a lease which it waited for. */
  CompletableFuture<SharedRead> take(KeyCall call, Taken awaited, byte[] entry);

  /** As {@link #readBeforeLoad} for many keys, if one command can read them. */
  CompletableFuture<Void> readAll(List<KeyCall> calls, ObjIntConsumer<SharedRead> found);

  /** Whether the latest loads all stayed in the process, so that another node's is of no use. */
  boolean loadsStayLocal();

  /** Asks for the key's lease, having seen that. */
  CompletableFuture<LeaseReply> lease(KeyCall call, SharedRead seen, Ask ask);

  /** Slides the entry behind a near copy, and runs {@code gone} if there is none. */
  void touch(KeyCall call, Entry near, Runnable gone);

  /** The moment at which the tier will drop the key's entry, or the end of time if unknown. */
  CompletableFuture<Long> goneAt(KeyCall call);

  /** Begins to get the tokens for a put. Null if it must become an eviction. */
  @Nullable Put preparePut(KeyCall call, long ownTtl);

  /** A put that is ready to be sent. */
  interface Put {
    /** Completes when its tokens have come, with false if it must become an eviction. */
    CompletableFuture<Boolean> hasTokens();

    /**
     * False if the entry's head was not {@code over}. Fails if Redis does not say.
     *
     * @param wanted whether to write again, if the tokens were not as expected
     * @param allSent may be run early, once no further write can follow
     */
    CompletableFuture<Boolean> send(
        PendingEntry entry, byte[] over, BooleanSupplier wanted, Runnable allSent);
  }
}
