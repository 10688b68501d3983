package dev.semel.shop;

import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.ResponseStatus;

/** Ends a request with 404. */
@ResponseStatus(HttpStatus.NOT_FOUND)
final class NoSuchOrder extends RuntimeException {}
