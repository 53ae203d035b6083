from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_FromStringAndSize
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t
from libc.string cimport memchr, memcpy

ctypedef unsigned char* View
ctypedef int64_t Long

cdef inline View view(bytes owner) noexcept:
    return <View>PyBytes_AS_STRING(owner)

cdef inline View utf8(str text) except NULL:
    return <View>PyUnicode_AsUTF8AndSize(text, NULL)

cdef inline Py_ssize_t utf8_size(str text) except -1:
    cdef Py_ssize_t size
    PyUnicode_AsUTF8AndSize(text, &size)
    return size

cdef inline bytearray allocate(Py_ssize_t size):
    return PyByteArray_FromStringAndSize(NULL, size)

cdef inline View writable(bytearray owner, Py_ssize_t first) noexcept:
    return <View>PyByteArray_AS_STRING(owner) + first

cdef inline int* integers(bytearray owner, Py_ssize_t first) noexcept:
    return <int*>PyByteArray_AS_STRING(owner) + first

cdef inline Long* long_integers(bytearray owner) noexcept:
    return <Long*>PyByteArray_AS_STRING(owner)

cdef inline Long widened(Long number) noexcept:
    return number

cdef inline Long find_byte(View data, int byte, Long start, Long end) noexcept:
    cdef View found = <View>memchr(data + start, byte, end - start) if start < end else NULL
    return found - data if found else end

cdef inline Long word(View data, Long start) noexcept:
    cdef Long value
    memcpy(&value, data + start, 8)
    return value

cdef inline void move(View source, Long start, View target, Long to, size_t size) noexcept:
    memcpy(target + to, source + start, size)

cdef inline bytes copy(View data, Py_ssize_t start, Py_ssize_t end):
    return PyBytes_FromStringAndSize(<char*>data + start, end - start)

cdef inline str decode(View data, Py_ssize_t start, Py_ssize_t end):
    return PyUnicode_DecodeUTF8(<char*>data + start, end - start, "replace")
