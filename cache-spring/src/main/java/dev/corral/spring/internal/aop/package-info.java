/**
 * Runs annotated methods: a {@code MethodPlan} for each method, a {@code Call} for each call, a
 * {@code Run} for each execution.
 */
@NullMarked
package dev.corral.spring.internal.aop;

import org.jspecify.annotations.NullMarked;
