package dev.semel.shop;

import org.springframework.web.bind.annotation.RestControllerAdvice;
import org.springframework.web.servlet.mvc.method.annotation.ResponseEntityExceptionHandler;

/** Answers the API's errors with problem details. A browser's get {@code error.html}. */
@RestControllerAdvice(assignableTypes = OrdersApi.class)
class ApiErrors extends ResponseEntityExceptionHandler {}
