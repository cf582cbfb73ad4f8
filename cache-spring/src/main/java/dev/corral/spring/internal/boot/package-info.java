/** The entry point for Spring Boot. */
@NullMarked
package dev.corral.spring.internal.boot;

import org.jspecify.annotations.NullMarked;
