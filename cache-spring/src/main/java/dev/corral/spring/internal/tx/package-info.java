/** Holds back what a transaction does to the caches until it commits. */
@NullMarked
package dev.corral.spring.internal.tx;

import org.jspecify.annotations.NullMarked;
