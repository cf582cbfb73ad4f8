/** The engine's caches as Spring code meets them: within a scope and a transaction. */
@NullMarked
package dev.corral.spring.internal.cache;

import org.jspecify.annotations.NullMarked;
