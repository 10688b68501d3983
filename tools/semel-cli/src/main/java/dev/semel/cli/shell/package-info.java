/** What all commands share: output, errors, logs, signals and the types of flags. */
@NullMarked
package dev.semel.cli.shell;

import org.jspecify.annotations.NullMarked;
