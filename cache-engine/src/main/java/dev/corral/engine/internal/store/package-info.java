/** What is shared between nodes, and its formats, apart from any Redis client. */
@NullMarked
package dev.corral.engine.internal.store;

import org.jspecify.annotations.NullMarked;
