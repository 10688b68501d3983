/** Chooses the arguments that a key is bound to, and digests them. */
@NullMarked
package dev.semel.spring.internal.fingerprint;

import org.jspecify.annotations.NullMarked;
