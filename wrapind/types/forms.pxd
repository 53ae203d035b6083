cimport cython

cdef int _LONGEST, _MOST_KEPT

cdef class Form:
    cdef public str mask
    cdef readonly object currency
    cpdef object read(self, str text)
    cpdef Form form_of(self, str text)

cdef Form UNKNOWN

cdef class MaskedForms(Form):
    cdef object _analyse
    cdef bint _keeps_zero
    cdef dict _known

    @cython.locals(key=cython.longlong, character=Py_UCS4, form=Form, code=int, previous=int)
    cpdef Form form_of(self, str text)

@cython.locals(index=Py_ssize_t, code=int, previous=int)
cdef bint _fits(str text, str mask, bint keeps_zero) noexcept

cdef int _masked(Py_UCS4 character, int previous, bint keeps_zero) noexcept

cdef int _digit(Py_UCS4 character) noexcept

cdef class NumberForm(Form):
    cdef long long _divisor
    cdef bint _is_integer

    @cython.locals(digits=cython.longlong, character=Py_UCS4, digit=int, worth=double)
    cpdef object read(self, str text)

cdef class DateForm(Form):
    cdef int _year, _month, _day, _named_month, _hour, _minute, _second, _offset, _half
    cdef str _zone

    cpdef object read(self, str text)

    @cython.locals(year=int, month=int, day=int, days=int)
    cpdef str day(self, str text)

    @cython.locals(hour=int, minute=int, second=int, offset=int)
    cpdef str time(self, str text)

@cython.locals(index=int, number=int, digit=int)
cdef int _number(str text, int place) noexcept

@cython.locals(row=dict, form=Form, left=list, values=list, currencies=list)
cpdef list convert_column(list rows, str name, str currency_column, Form forms)

@cython.locals(row=dict)
cpdef bint has_space(list rows, list names) except -1

@cython.locals(row=dict, ordered=dict, result=list)
cpdef list in_order(list rows, dict blank)

cdef class LinkForm(Form):
    cdef object _resolve
    cdef str _lead, _prefix

    @cython.locals(size=Py_ssize_t)
    cpdef object read(self, str text)

@cython.locals(start=Py_ssize_t, size=Py_ssize_t)
cdef Py_ssize_t _lead_size(str link) noexcept

@cython.locals(index=Py_ssize_t, character=Py_UCS4, previous=int)
cdef bint _is_plain(str link, Py_ssize_t start) noexcept
