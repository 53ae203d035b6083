from cpython.buffer cimport PyBUF_C_CONTIGUOUS, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_CheckExact, PyByteArray_FromStringAndSize

ctypedef unsigned long long Key
ctypedef long long Long

cdef inline bytearray room(Py_ssize_t count):
    return PyByteArray_FromStringAndSize(NULL, 8 * count)

cdef inline void* _address(object owner) except? NULL:
    cdef Py_buffer view
    if PyByteArray_CheckExact(owner):
        return PyByteArray_AS_STRING(owner)
    PyObject_GetBuffer(owner, &view, PyBUF_C_CONTIGUOUS)
    cdef void* start = view.buf
    PyBuffer_Release(&view)
    return start

cdef inline Long* longs(object owner) except? NULL:
    return <Long*>_address(owner)

cdef inline int* ints(object owner) except? NULL:
    return <int*>_address(owner)

cdef inline double* doubles(object owner) except? NULL:
    return <double*>_address(owner)

cdef inline Key* as_keys(Long* pointer) noexcept:
    return <Key*>pointer

cdef inline int* as_ints(float* pointer) noexcept:
    return <int*>pointer

cdef inline Key* keys(object owner) except? NULL:
    return <Key*>_address(owner)

cdef inline float* floats(object owner) except? NULL:
    return <float*>_address(owner)

cdef inline float* past(float* pointer, Py_ssize_t count) noexcept:
    return pointer + count

cdef inline Key* keys_past(Key* pointer, Py_ssize_t count) noexcept:
    return pointer + count

cdef inline Long* longs_past(Long* pointer, Py_ssize_t count) noexcept:
    return pointer + count
