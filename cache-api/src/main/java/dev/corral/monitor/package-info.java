/** What dashboards and operators see of a manager. Most applications need only the meters. */
@NullMarked
package dev.corral.monitor;

import org.jspecify.annotations.NullMarked;
