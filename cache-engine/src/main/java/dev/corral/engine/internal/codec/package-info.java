/**
 * Keys and values in the forms that the tiers hold.
 *
 * <p>A {@code Shape} knows one runtime class, and a {@code Slot} one declared type. A value goes in
 * through {@code Copier}, which takes a private snapshot and so proves that each object can be
 * rebuilt, and then {@code PayloadWriter}. It comes out through {@code Copier} again on a near hit,
 * or {@code PayloadReader} on a Redis hit. Both build objects by the same steps, in {@code
 * Assembly}, which is why the snapshot speaks for the other nodes too.
 */
@NullMarked
package dev.corral.engine.internal.codec;

import org.jspecify.annotations.NullMarked;
