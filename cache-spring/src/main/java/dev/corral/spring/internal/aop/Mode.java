package dev.corral.spring.internal.aop;

import dev.corral.spring.internal.tx.Ledger;
import org.jspecify.annotations.Nullable;

/**
 * The circumstances of a run.
 *
 * @param began the engine's moment before anything was read
 * @param blocksBefore whether what precedes the method may block, keeping it on the caller's thread
 * @param blocksAfter whether what follows it may
 */
record Mode(@Nullable Ledger tx, long began, boolean blocksBefore, boolean blocksAfter) {

  static Mode of(Call call, @Nullable Ledger tx, boolean blocking) {
    boolean keepsThread =
        blocking || call.plan().isDetached() || (tx != null && tx.isThreadBound());
    return new Mode(tx, call.plan().caches().engine().moment(), keepsThread, blocking);
  }
}
