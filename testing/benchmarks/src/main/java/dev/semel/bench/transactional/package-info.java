/** The {@code transactional} benchmark. */
@NullMarked
package dev.semel.bench.transactional;

import org.jspecify.annotations.NullMarked;
