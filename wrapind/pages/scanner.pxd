cimport cython

from wrapind cimport buffers
from wrapind.buffers cimport Long, View
from wrapind.pages cimport codes

cdef int DEEPEST, _BATCH, _LONGEST_NAME
cdef View _NAME_BITS, _KEY_CODES
cdef Long* _KEYS

cdef class Tokens:
    cdef readonly bytes data
    cdef bytearray memory
    cdef View view, codes
    cdef int *starts
    cdef int *ends
    cdef int *parents
    cdef int *partners
    cdef int *outer
    cdef int *innermost
    cdef int size, count, position, current
    cdef Py_ssize_t capacity
    cdef bint is_finished

cdef bint advance(Tokens tape) except -1
cdef Long value_after(View data, int position, int end) noexcept
cdef int name_end(View data, int position, int end) noexcept
cdef bint is_at(View data, int position, int end, bytes lower_case) noexcept
cdef bint is_same(View data, int position, View other, int other_position, int length) noexcept

cdef int _slot(Long key) noexcept
cdef void _make_room(Tokens tape, Py_ssize_t capacity)
cdef int _add(Tokens tape, int code, int start, int end) noexcept
@cython.locals(is_end=int, name=int, position=int, key=Long, byte=int, is_comment=bint)
cdef Long _lex(View data, int start, int size) noexcept
cdef int _past(View data, int position, int end) noexcept
@cython.locals(last=int)
cdef int _comment_end(View data, int dashes, int end) noexcept
cdef int _start_tag(Tokens tape, int token, int code) except -1
cdef bint _closes_itself(Tokens tape, int code) except -1
cdef int _ended_by_start(Tokens tape, int code, int flags) noexcept
cdef int _cell(Tokens tape) noexcept
cdef int _in_scope(Tokens tape, int element) noexcept
cdef int _within(Tokens tape, int element, int barriers) noexcept
cdef void _end_tag(Tokens tape, int token, int code) noexcept
cdef int _end_frame(Tokens tape, int code, int token) noexcept
cdef int _ended_by_end(Tokens tape, int token, int code, int flags) noexcept
cdef bint _is_named(Tokens tape, int position, int name, int length) noexcept
cdef void _close(Tokens tape, int outermost, int token) noexcept
cdef int _pass_raw(Tokens tape, int token, int code) except -1
@cython.locals(is_nested=bint, is_end=int, is_escape=bint)
cdef int _raw_end(Tokens tape, int tag, int position, int code) noexcept
@cython.locals(depth=int, is_open=bint)
cdef int _template_end(Tokens tape, int position) noexcept
