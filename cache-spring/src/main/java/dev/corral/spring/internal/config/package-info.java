/** Wires Corral into an application context, with or without Boot. */
@NullMarked
package dev.corral.spring.internal.config;

import org.jspecify.annotations.NullMarked;
