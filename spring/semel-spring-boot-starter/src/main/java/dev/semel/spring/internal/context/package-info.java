/** What the current thread is working for: its attempt, request, principal and downstream key. */
@NullMarked
package dev.semel.spring.internal.context;

import org.jspecify.annotations.NullMarked;
