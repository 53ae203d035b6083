cimport cython

from wrapind cimport buffers
from wrapind.buffers cimport Long, View
from wrapind.pages cimport codes, scanner, text
from wrapind.pages.tape cimport Tape

cdef int _STAR, _S, _ES

@cython.final
cdef class Clue:
    cdef int stride
    cdef bytearray memory
    cdef View pairs

    cdef bint may_be_in(self, View data, int start, int end) noexcept

cdef class Item:
    cdef Item following
    cdef bint follows_gap, is_start_tag
    cdef int code, initial
    cdef bytes implied
    cdef Clue clue

    cdef Long match(self, Tape tape, Long cursor, Long limit) except -1

@cython.final
cdef class AttributeTest:
    cdef bytes name
    cdef bint is_class
    cdef list wanted

    @cython.locals(wanted=bytes)
    cdef bint holds(self, Tape tape, int token) except -1

cdef class TagItem(Item):
    cdef bytes name
    cdef bint is_any
    cdef list tests

    @cython.locals(test=AttributeTest)
    cdef Long match(self, Tape tape, Long cursor, Long limit) except -1

cdef class WordsItem(Item):
    cdef bytes wanted
    cdef bint starts_word, ends_word, ends_number

    @cython.locals(step=Long)
    cdef Long match(self, Tape tape, Long cursor, Long limit) except -1

cdef class SpaceItem(Item):
    cdef bint is_newline, is_first

    @cython.locals(position=Long, is_gap=bint)
    cdef Long match(self, Tape tape, Long cursor, Long limit) except -1

@cython.locals(step=Long)
cdef bint _fits(View wanted, int size, View data, int position, int end) except -1
@cython.locals(is_meant=bint)
cdef Long _step(View wanted, int index, int size, View data, int position, int end) except -1
cdef Long _common_length(View wanted, Long index, Long size, View data, Long position, Long end) noexcept
cdef bint _is_letter(int byte) noexcept
cdef bint _is_digit(int byte) noexcept
@cython.locals(size=int, is_implied=bint)
cdef Long pass_gap(Tape tape, Long cursor, Long limit, bytes implied) except 0
@cython.locals(item=Item, previous=Item)
cdef Item chained(tuple segment)
