/**
 * Checks Corral's promises from the outside. A {@code Workload} reads and changes a versioned
 * {@code Source} through several nodes while a {@code Nemesis} breaks Redis and the links to it,
 * and an {@code Oracle} judges every result. An {@code Outage} measures what one long freeze of
 * Redis costs a node.
 */
@NullMarked
package dev.corral.checker;

import org.jspecify.annotations.NullMarked;
