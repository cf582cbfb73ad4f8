/** Entries in this process. The only importer of Caffeine. */
@NullMarked
package dev.corral.engine.internal.near;

import org.jspecify.annotations.NullMarked;
