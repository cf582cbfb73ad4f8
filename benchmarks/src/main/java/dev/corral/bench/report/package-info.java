/** Tables, verdicts and the chart. */
@NullMarked
package dev.corral.bench.report;

import org.jspecify.annotations.NullMarked;
