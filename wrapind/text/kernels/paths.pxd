cimport cython

cimport wrapind.text.kernels.buffers as buffers
from wrapind.text.kernels.buffers cimport Long

cdef float _FLOOR, _NEGLIGIBLE, _HUGE
cdef Long _FREE, _CONTESTED

@cython.final
cdef class Arcs:
    cdef object _memory
    cdef Long count
    cdef Long* sources
    cdef Long* targets
    cdef float* weights

    cdef inline void add(self, float* before, float* after) noexcept

@cython.final
cdef class Step:
    cdef object _memory
    cdef Arcs arcs, gathering
    cdef Long states, height, width
    cdef float* block
    cdef Long* columns

    cdef void take(self, float* before, float* after, float* scratch) noexcept

@cython.final
cdef class Found:
    cdef list _memory
    cdef Long count, _room
    cdef Long* first
    cdef Long* end
    cdef Long* field
    cdef double* confidence

    cdef _keep(self, list columns)
    cdef add(self, Long first, Long end, Long field, double confidence)
    cdef list columns(self)

@cython.final
cdef class Field:
    cdef object _memory
    cdef Arcs arcs
    cdef Long number, states, opening_count, own_count
    cdef Long* opening
    cdef Long* own

    @cython.locals(mass=float, longer=float)
    cdef follow(self, float* table, Long size, Long length, float* scratch, float least, Long origin, Found found)

@cython.final
cdef class Trellis:
    cdef object _memory
    cdef Step onwards, backwards
    cdef Long states
    cdef float* start
    cdef float* end

    @cython.locals(size=Long, total=double)
    cpdef tuple posterior(self, emissions, lengths)

    @cython.locals(total=double, product=double, zero=float, one=float, mass=float, scale=float, share=float, token=Long)
    cdef double _run(self, float* scores, Long length, float* table, Long size, float* scratch, bint measured) except? -1

    @cython.locals(field=Field, longest=Long, origin=Long)
    cpdef list values(self, emissions, lengths, list fields, float least)

@cython.locals(thousandths=int)
cpdef round_off(confidences)

@cython.locals(span=Long, token=Long, low=Long, high=Long)
cpdef list best(firsts, ends, confidences, double threshold)
cdef bint _holds_all(Long* owner, Long first, Long end, Long span) noexcept

@cython.locals(token=Long, arc=Long)
cpdef tuple viterbi(emissions, lengths, start, Arcs arcs, end)

@cython.locals(peak=float, floor=float, one=float, x=float, c1=float, c2=float, c3=float, c4=float, c5=float, c6=float, c7=float)
cdef float _exponentiate(float* scores, float* emitted, Long count) noexcept

@cython.locals(sums=cython.float[4])
cdef float _dot(float* left, float* right, Long count) noexcept
