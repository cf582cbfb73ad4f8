/** Works out each cache's settings from properties, annotations and specs. */
@NullMarked
package dev.corral.spring.internal.policy;

import org.jspecify.annotations.NullMarked;
