/** Tests for stores, and faults to inject into tests of anything that uses one. */
@NullMarked
package dev.semel.testkit;

import org.jspecify.annotations.NullMarked;
