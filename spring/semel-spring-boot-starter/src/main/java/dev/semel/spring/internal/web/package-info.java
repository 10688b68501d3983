/** The filter, the forms and the problem responses in Spring MVC. */
@NullMarked
package dev.semel.spring.internal.web;

import org.jspecify.annotations.NullMarked;
