/** Decides who sent a request, from its headers and cookies. */
@NullMarked
package dev.semel.http.internal.caller;

import org.jspecify.annotations.NullMarked;
