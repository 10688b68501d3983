/** What every part of a run shares: its plan, its files, its thread and its clock. */
@NullMarked
package dev.semel.torture.harness;

import org.jspecify.annotations.NullMarked;
